runtime::ufunc!(
    struct Complex(f32, f32);
);

fn main() {}
