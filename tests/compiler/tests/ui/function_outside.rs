runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        libm::sinf(x)
    }
);

fn main() {}
