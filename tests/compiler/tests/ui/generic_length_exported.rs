runtime::ufunc!(
    #[helper]
    fn f<const N: usize>(x: [u8; N]) -> u8 {
        x[0]
    }
);

fn main() {}
