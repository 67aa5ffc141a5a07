runtime::ufunc!(
    #[types(T = [i32, u8])]
    fn f<T>(x: T) -> T {
        x + 300
    }
);

fn main() {}
