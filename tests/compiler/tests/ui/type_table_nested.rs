runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param] u: &[[f32]]) -> f32 {
        x * u[0][0]
    }
);

fn main() {}
