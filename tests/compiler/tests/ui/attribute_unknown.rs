runtime::ufunc!(
    #[unroll]
    #[types]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
