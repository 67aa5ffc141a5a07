runtime::ufunc!(
    #[types]
    fn f(x: [(f32, f32); 2]) -> f32 {
        x[0].0
    }
);

fn main() {}
