runtime::ufunc!(
    use ufunc_compiler_tests::*;
);

fn main() {}
