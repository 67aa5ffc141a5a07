runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let y;
        for i in 0..x {
            y = i;
        }
        x
    }
);

fn main() {}
