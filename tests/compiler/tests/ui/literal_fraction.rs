runtime::ufunc!(
    #[types(T = [f32, i32])]
    fn f<T>(x: T) -> T {
        x * 0.5
    }
);

fn main() {}
