runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        while x > 0 {
            break 1;
        }
        x
    }
);

fn main() {}
