runtime::ufunc!(
    type Table = &[f32];
);

fn main() {}
