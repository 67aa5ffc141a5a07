runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match (x, x) {
            (0, y) | (1, _) => y,
            _ => 0,
        }
    }
);

fn main() {}
