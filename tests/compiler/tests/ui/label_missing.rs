runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        loop {
            'a: {
                break;
            }
        }
    }
);

fn main() {}
