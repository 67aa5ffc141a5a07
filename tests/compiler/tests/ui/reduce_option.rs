runtime::ufunc!(
    #[types]
    #[reduce(associative)]
    fn f(x: f32, y: f32) -> f32 {
        x + y
    }
);

fn main() {}
