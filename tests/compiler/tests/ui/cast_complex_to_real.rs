runtime::ufunc!(
    #[types]
    fn f(x: Complex<f32>) -> f32 {
        x as f32
    }
);

fn main() {}
