runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match (x, true) {
            (0, n) | (n, _) => n as i32,
        }
    }
);

fn main() {}
