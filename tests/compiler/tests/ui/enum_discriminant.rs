runtime::ufunc!(
    enum E {
        A = 1 << 2,
    }
);

fn main() {}
