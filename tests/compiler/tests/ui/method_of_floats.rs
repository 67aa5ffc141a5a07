runtime::ufunc!(
    #[types(T = [f32, i32])]
    fn f<T>(x: T) -> T {
        x.sqrt()
    }
);

fn main() {}
