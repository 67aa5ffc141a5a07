runtime::ufunc!(
    #[types]
    #[reduction(combine = first)]
    fn f(x: f32) -> [f32; 31] {
        [x; 31]
    }
    fn first<S>(a: S, _: S) -> S {
        a
    }
);

fn main() {}
