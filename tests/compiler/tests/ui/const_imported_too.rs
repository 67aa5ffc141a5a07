runtime::ufunc!(
    use ufunc_compiler_tests::TURNS;
    const TURNS: f64 = 1.0;
);

fn main() {}
