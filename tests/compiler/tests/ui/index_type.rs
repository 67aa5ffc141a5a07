runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    fn f(x: f32, #[index] i: f32) -> f32 {
        x * i
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
