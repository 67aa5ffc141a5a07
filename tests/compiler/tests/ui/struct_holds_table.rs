runtime::ufunc!(
    struct S {
        table: &[f32],
    }
);

fn main() {}
