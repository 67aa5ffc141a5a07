runtime::ufunc!(
    struct S<T>(T);

    #[types]
    fn f(x: i32) -> i32 {
        S::<i32, i32>(x).0
    }
);

fn main() {}
