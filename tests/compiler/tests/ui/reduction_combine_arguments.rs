runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    fn f(x: f64) -> f64 {
        x
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
