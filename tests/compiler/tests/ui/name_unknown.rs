runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let radius = x;
        radus
    }
);

fn main() {}
