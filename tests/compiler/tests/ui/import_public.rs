runtime::ufunc!(
    pub use ufunc_compiler_tests::lerp;
);

fn main() {}
