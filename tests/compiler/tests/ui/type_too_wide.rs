runtime::ufunc!(
    #[types]
    fn f(x: i128) -> i128 {
        x
    }
);

fn main() {}
