runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    fn f(x: f32, #[param(default = 1.0)] axis: f32) -> f32 {
        x * axis
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
