runtime::ufunc!(
    #[types]
    fn f(x: u8) -> u8 {
        -x
    }
);

fn main() {}
