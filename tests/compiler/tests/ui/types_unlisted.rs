runtime::ufunc!(
    #[types]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
