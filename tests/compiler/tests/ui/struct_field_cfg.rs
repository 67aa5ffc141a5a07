runtime::ufunc!(
    struct S {
        #[cfg(test)]
        a: u8,
    }
);

fn main() {}
