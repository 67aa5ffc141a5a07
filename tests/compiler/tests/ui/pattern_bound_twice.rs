runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let (y, y) = (x, x);
        y
    }
);

fn main() {}
