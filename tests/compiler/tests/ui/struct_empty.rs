runtime::ufunc!(
    struct S;
);

fn main() {}
