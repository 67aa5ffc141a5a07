runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x * 1e60
    }
);

fn main() {}
