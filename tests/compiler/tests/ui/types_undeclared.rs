runtime::ufunc!(
    #[types(T = [f32], U = [f64])]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
