runtime::ufunc!(
    #[types]
    fn f(x: fn()) -> f32 {
        0.0
    }
);

fn main() {}
