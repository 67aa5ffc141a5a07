runtime::ufunc!(
    struct S {
        a: i32,
        b: i32,
    }

    #[types]
    fn f(x: i32) -> i32 {
        S { a: x }.a
    }
);

fn main() {}
