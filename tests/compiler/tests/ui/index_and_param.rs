runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    fn f(x: f32, #[index] #[param] i: u32) -> f32 {
        x * i as f32
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
