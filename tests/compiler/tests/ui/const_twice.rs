runtime::ufunc!(
    const A: u8 = 1;
    const A: u8 = 2;
);

fn main() {}
