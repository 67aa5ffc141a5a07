runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param(value = 1.0)] k: f32) -> f32 {
        x * k
    }
);

fn main() {}
