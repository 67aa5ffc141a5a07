runtime::ufunc!(
    use ufunc_compiler_tests::{UNIT, Window};

    pub const COPY: Window = UNIT;
);

fn main() {}
