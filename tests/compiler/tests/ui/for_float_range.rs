runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        for _ in 0.0..x {}
        x
    }
);

fn main() {}
