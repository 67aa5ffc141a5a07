runtime::ufunc!(
    #[types(T = f32)]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
