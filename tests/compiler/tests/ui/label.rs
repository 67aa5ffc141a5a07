runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        'outer: loop {
            break;
        }
        x
    }
);

fn main() {}
