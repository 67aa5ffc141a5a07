runtime::ufunc!(
    fn g(a: f32, b: f32) -> f32 {
        a + b
    }
    #[types]
    fn f(x: f32) -> f32 {
        g(x)
    }
);

fn main() {}
