runtime::ufunc!(
    #[types]
    fn f(x: &f32) -> f32 {
        0.0
    }
);

fn main() {}
