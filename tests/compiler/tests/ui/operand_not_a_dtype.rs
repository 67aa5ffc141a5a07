runtime::ufunc!(
    #[types]
    fn f(x: (f32, f32)) -> f32 {
        x.0
    }
);

fn main() {}
