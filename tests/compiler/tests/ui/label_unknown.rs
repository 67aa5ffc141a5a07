runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        loop {
            break 'outer;
        }
        x
    }
);

fn main() {}
