runtime::ufunc!(
    fn g<T>() -> f32 {
        1.0
    }
    #[types]
    fn f(x: f32) -> f32 {
        x * g()
    }
);

fn main() {}
