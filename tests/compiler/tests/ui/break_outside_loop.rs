runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        break;
        x
    }
);

fn main() {}
