runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        assert!(x, "not zero");
        x
    }
);

fn main() {}
