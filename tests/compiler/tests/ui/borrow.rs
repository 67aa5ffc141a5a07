runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let y = &x;
        x
    }
);

fn main() {}
