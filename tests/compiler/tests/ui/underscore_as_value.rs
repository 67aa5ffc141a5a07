runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        x + _
    }
);

fn main() {}
