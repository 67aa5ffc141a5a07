runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let y = x else { return 0 };
        y
    }
);

fn main() {}
