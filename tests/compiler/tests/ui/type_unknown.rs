runtime::ufunc!(
    #[types]
    fn f(x: String) -> f32 {
        0.0
    }
);

fn main() {}
