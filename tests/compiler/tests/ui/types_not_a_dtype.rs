runtime::ufunc!(
    #[types(T = [floats])]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
