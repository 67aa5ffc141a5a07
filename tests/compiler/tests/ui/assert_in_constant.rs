runtime::ufunc!(
    const N: u32 = {
        assert!(1 < 2, "order");
        3
    };

    #[types]
    fn f(x: u32) -> u32 {
        x + N
    }
);

fn main() {}
