runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param(default = true)] k: f32) -> f32 {
        x
    }
);

fn main() {}
