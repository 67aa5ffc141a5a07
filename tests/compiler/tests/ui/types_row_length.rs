runtime::ufunc!(
    #[types((T, U) = [(f32, f32), f64])]
    fn f<T, U>(x: T) -> T {
        x
    }
);

fn main() {}
