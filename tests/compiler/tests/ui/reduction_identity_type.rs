runtime::ufunc!(
    #[types]
    #[reduction(identity = (0.0, 0), combine = plus)]
    fn f(x: f32) -> f32 {
        x
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
