runtime::ufunc!(
    #[types]
    #[reduce(identity = 0)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
