runtime::ufunc!(
    const A: u8 = B;
    const B: u8 = A;
);

fn main() {}
