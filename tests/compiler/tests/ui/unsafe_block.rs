runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        unsafe { x }
    }
);

fn main() {}
