runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x * f32::EPS
    }
);

fn main() {}
