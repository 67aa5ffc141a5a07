runtime::ufunc!(
    #[types]
    fn f(x: Complex<f32>) -> Complex<f32> {
        x % x
    }
);

fn main() {}
