runtime::ufunc!(
    #[types]
    #[reduce(identity = 0)]
    fn f(x: f32, y: [f32; 2]) -> f32 {
        x + y[0]
    }
);

fn main() {}
