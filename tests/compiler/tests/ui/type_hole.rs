runtime::ufunc!(
    #[types]
    fn f(x: Complex) -> f32 {
        x.re
    }
);

fn main() {}
