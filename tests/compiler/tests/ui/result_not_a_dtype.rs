runtime::ufunc!(
    #[types]
    fn f(x: f32) -> [(f32, f32); 2] {
        [(x, x); 2]
    }
);

fn main() {}
