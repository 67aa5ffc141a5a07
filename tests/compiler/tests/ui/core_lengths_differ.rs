runtime::ufunc!(
    #[types]
    fn f(x: [f32; 2]) -> f32 {
        x[0]
    }
    #[types]
    fn f(x: [f64; 3]) -> f64 {
        x[0]
    }
);

fn main() {}
