runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        async { x }
    }
);

fn main() {}
