runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let (a, b) = x;
        a + b
    }
);

fn main() {}
