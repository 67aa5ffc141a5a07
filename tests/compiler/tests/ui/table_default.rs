runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param(default = 0)] t: &[f32]) -> f32 {
        t[0] * x
    }
);

fn main() {}
