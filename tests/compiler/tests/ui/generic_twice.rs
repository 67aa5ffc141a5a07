runtime::ufunc!(
    fn f<T, T>(x: T) -> T {
        x
    }
);

fn main() {}
