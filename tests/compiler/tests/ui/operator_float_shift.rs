runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x << 1
    }
);

fn main() {}
