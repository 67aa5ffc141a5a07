runtime::ufunc!(
    const A: f32 = 1.0;
    #[types]
    fn f(x: f32) -> f32 {
        A = x;
        x
    }
);

fn main() {}
