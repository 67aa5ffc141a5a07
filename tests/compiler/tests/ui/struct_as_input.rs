runtime::ufunc!(
    struct S {
        a: i32,
        b: i32,
    }

    #[types]
    fn f(s: S) -> i32 {
        s.a
    }
);

fn main() {}
