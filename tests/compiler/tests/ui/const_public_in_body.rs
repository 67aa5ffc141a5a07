runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        pub const A: i32 = 1;
        x + A
    }
);

fn main() {}
