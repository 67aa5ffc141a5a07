runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        x.checked_add(1)
    }
);

fn main() {}
