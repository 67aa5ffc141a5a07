runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match (x, x) {
            (0, mut n) | (n, _) => n,
        }
    }
);

fn main() {}
