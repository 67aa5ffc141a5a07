runtime::ufunc!(
    static A: u8 = 1;
);

fn main() {}
