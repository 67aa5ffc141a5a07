runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let r = 0..x;
        x
    }
);

fn main() {}
