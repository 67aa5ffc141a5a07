runtime::ufunc!(
    #[types(T = [f32])]
    fn f<T: Copy>(x: T) -> T {
        x
    }
);

fn main() {}
