runtime::ufunc!(
    #[types]
    fn f(x: Complex<'static>) -> f32 {
        x.re
    }
);

fn main() {}
