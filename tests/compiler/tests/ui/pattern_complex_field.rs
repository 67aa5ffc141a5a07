runtime::ufunc!(
    #[types]
    fn f(x: Complex<f32>) -> f32 {
        let Complex { real, .. } = x;
        real
    }
);

fn main() {}
