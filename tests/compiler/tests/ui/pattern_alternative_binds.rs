runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match (x, x) {
            (0, n) | (_, 1) => n,
            _ => 0,
        }
    }
);

fn main() {}
