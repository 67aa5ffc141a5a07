runtime::ufunc!(
    enum E {
        A = 1,
        B = 0,
        C,
    }
);

fn main() {}
