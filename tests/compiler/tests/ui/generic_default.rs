runtime::ufunc!(
    #[types(T = [f32])]
    fn f<T = f32>(x: T) -> T {
        x
    }
);

fn main() {}
