runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let (0, y) = (x, x);
        y
    }
);

fn main() {}
