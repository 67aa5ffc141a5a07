runtime::ufunc!(
    struct S {
        a: i32,
        b: i32,
    }

    #[types]
    fn f(x: i32) -> i32 {
        S { a: x, b: x }.c
    }
);

fn main() {}
