mod outside {
    pub const LIMIT: i32 = 1;
}

runtime::ufunc!(
    use outside::LIMIT;
);

fn main() {}
