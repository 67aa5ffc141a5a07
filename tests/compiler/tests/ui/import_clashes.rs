runtime::ufunc!(
    use ufunc_compiler_tests::lerp as f;
    #[types]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
