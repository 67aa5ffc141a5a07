runtime::ufunc!(
    struct S<T>(T);

    #[types]
    fn f(x: i32) -> i32 {
        let s: S<3>;
        x
    }
);

fn main() {}
