runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x.re
    }
);

fn main() {}
