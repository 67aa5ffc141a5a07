runtime::ufunc!(
    #[types]
    fn f(x: bool) -> bool {
        x + x
    }
);

fn main() {}
