runtime::ufunc!(
    struct S {
        a: i32,
        b: i32,
    }

    #[types]
    fn f(x: i32) -> i32 {
        let s = S { a: x, b: x };
        (s + s).a
    }
);

fn main() {}
