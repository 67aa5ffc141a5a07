runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let ref y = x;
        y
    }
);

fn main() {}
