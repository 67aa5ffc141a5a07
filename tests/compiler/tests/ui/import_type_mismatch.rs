runtime::ufunc!(
    use ufunc_compiler_tests::lerp;
    #[types]
    fn f(x: i32) -> i32 {
        lerp(x, x, x)
    }
);

fn main() {}
