runtime::ufunc!(
    struct S(u8);
    type S = u8;
);

fn main() {}
