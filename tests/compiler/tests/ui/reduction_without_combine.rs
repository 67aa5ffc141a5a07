runtime::ufunc!(
    #[types]
    #[reduction(identity = 0)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
