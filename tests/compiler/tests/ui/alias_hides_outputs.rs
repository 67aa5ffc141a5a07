runtime::ufunc!(
    type Same<T> = T;

    #[types]
    fn f(x: i32) -> Same<(i32, i32)> {
        (x, x)
    }
);

fn main() {}
