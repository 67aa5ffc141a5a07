runtime::ufunc!(
    #[types]
    #[vectorize(always)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
