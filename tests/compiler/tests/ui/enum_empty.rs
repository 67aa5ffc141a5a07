runtime::ufunc!(
    enum E {}
);

fn main() {}
