runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let y;
        if x > 0 {
            y = 1;
        }
        y
    }
);

fn main() {}
