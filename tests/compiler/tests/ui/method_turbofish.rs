runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        x.abs::<f32>()
    }
);

fn main() {}
