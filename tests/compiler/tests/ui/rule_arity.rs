runtime::ufunc!(
    #[types]
    #[reject(bool, bool)]
    fn f(x: f32) -> f32 {
        x
    }
);

fn main() {}
