runtime::ufunc!(
    struct S {
        rest: [S; 2],
    }
);

fn main() {}
