runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        'a: {
            continue 'a;
        }
    }
);

fn main() {}
