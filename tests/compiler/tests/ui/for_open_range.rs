runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        for _ in 0.. {}
        x
    }
);

fn main() {}
