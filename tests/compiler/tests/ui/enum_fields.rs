runtime::ufunc!(
    enum E {
        A(f32),
    }
);

fn main() {}
