runtime::ufunc!(
    #[types]
    #[route(int => f64)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
