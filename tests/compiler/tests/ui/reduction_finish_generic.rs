runtime::ufunc!(
    #[types]
    #[reduction(combine = plus, finish = narrowed)]
    fn f(x: f32) -> f32 {
        x
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
    fn narrowed<U>(sum: f32) -> U {
        sum as U
    }
);

fn main() {}
