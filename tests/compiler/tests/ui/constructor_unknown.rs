runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        f32::default()
    }
);

fn main() {}
