runtime::ufunc!(
    #[types(T = [f32, float])]
    fn f<T>(x: T) -> T {
        x
    }
);

fn main() {}
