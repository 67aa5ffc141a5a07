runtime::ufunc!(
    struct S<const N: u8>([f32; N]);
);

fn main() {}
