runtime::ufunc!(
    #[types]
    fn f(x: u64) -> u64 {
        x + (1 << 40) as u64
    }
);

fn main() {}
