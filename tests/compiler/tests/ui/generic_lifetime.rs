runtime::ufunc!(
    #[types(T = [f32])]
    fn f<'a, T>(x: T) -> T {
        x
    }
);

fn main() {}
