runtime::ufunc!(
    struct S<T> {
        a: u8,
    }
);

fn main() {}
