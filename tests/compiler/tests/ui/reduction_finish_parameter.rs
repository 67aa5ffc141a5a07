runtime::ufunc!(
    #[types]
    #[reduction(combine = plus, finish = scaled)]
    fn f(x: f32) -> f32 {
        x
    }
    fn plus(a: f32, b: f32) -> f32 {
        a + b
    }
    fn scaled(sum: f32, gain: f32) -> f32 {
        sum * gain
    }
);

fn main() {}
