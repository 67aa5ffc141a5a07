runtime::ufunc!(
    #[types]
    #[reduction(combine = first, finish = one)]
    fn f(x: f32) -> () {
        ()
    }
    fn first<S>(a: S, _: S) -> S {
        a
    }
    fn one(_: ()) -> f32 {
        1.0
    }
);

fn main() {}
