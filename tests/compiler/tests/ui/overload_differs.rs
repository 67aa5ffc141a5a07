runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x
    }
    #[types]
    fn f(x: f64, y: f64) -> f64 {
        x + y
    }
);

fn main() {}
