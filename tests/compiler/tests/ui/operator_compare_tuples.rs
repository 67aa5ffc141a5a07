runtime::ufunc!(
    #[types]
    fn f(x: f32) -> bool {
        (x, x) < (x, x)
    }
);

fn main() {}
