runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let a = [];
        x
    }
);

fn main() {}
