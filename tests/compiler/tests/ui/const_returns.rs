runtime::ufunc!(
    const A: u8 = return 1;
);

fn main() {}
