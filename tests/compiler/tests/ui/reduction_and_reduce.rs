runtime::ufunc!(
    #[types]
    #[reduction(combine = plus)]
    #[reduce(reorderable)]
    fn f(x: f32, y: f32) -> f32 {
        x * y
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
);

fn main() {}
