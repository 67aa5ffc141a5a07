runtime::ufunc!(
    #[types(T = [])]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
