runtime::ufunc!(
    #[types]
    #[reduction(combine = |a, b| a + b)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
