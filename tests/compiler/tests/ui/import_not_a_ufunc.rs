runtime::ufunc!(
    use ufunc_compiler_tests::check;
);

fn main() {}
