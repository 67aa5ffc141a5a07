runtime::ufunc!(
    struct S {
        a: i32,
        b: i32,
    }

    #[types]
    fn f(x: i32) -> i32 {
        let S { a } = S { a: x, b: x };
        a
    }
);

fn main() {}
