runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param(default = 1.0)] order: f32) -> f32 {
        x * order
    }
);

fn main() {}
