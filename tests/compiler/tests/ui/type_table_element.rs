runtime::ufunc!(
    fn f(table: &[(f32, f32)]) {}
);

fn main() {}
