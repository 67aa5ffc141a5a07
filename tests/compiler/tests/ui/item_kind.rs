runtime::ufunc!(
    struct Point;
);

fn main() {}
