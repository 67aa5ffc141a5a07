runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x * super::SCALE
    }
);

fn main() {}
