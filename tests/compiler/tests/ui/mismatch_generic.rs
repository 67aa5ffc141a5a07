runtime::ufunc!(
    #[types(T = [f32, f64])]
    fn f<T>(x: T, n: i32) -> (T, T) {
        (x * n, n * x)
    }
);

fn main() {}
