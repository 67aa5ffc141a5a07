runtime::ufunc!(
    #[types]
    fn f(x: f32, y: f32) -> f32 {
        ([x, y] * 2.0)[0]
    }
);

fn main() {}
