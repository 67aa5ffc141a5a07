runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    fn f(x: f32) -> f32 {
        x
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

runtime::ufunc!(
    use f;

    #[types]
    fn g(x: f32) -> f32 {
        f(x)
    }
);

fn main() {}
