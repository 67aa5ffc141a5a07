runtime::ufunc!(
    #[types]
    fn f(x: f32, #[param] c: &[f32]) -> f32 {
        let rest = &c[1..];
        x * rest[0] * c[..2][0]
    }
);

fn main() {}
