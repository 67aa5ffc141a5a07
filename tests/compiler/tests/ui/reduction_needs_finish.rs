runtime::ufunc!(
    #[types]
    #[reduction(combine = first)]
    fn f(x: f32) -> (f32, (f32, f32)) {
        (x, (x, x))
    }
    fn first<S>(a: S, _: S) -> S {
        a
    }
);

fn main() {}
