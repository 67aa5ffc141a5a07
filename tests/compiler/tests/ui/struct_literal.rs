runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        Point { x }.x
    }
);

fn main() {}
