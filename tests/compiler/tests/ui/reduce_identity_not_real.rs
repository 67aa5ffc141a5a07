runtime::ufunc!(
    #[types]
    #[reduce(identity = Complex::I)]
    fn f(a: Complex<f32>, b: Complex<f32>) -> Complex<f32> {
        a * b
    }
    #[types]
    fn f(a: f32, b: f32) -> f32 {
        a * b
    }
);

fn main() {}
