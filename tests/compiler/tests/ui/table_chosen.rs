runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param] a: &[f32], #[param] b: &[f32]) -> f32 {
        (if x > 0.0 { a } else { b })[0]
    }
);

fn main() {}
