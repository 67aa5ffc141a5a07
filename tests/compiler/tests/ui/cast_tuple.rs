runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        (x, x) as f32
    }
);

fn main() {}
