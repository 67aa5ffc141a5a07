runtime::ufunc!(
    use ufunc_compiler_tests::{energy as lerp, lerp};
);

fn main() {}
