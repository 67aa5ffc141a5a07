runtime::ufunc!(
    pub const A: u8 = 1;
);

fn main() {}
