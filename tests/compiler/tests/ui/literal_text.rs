runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let s = "x";
        x
    }
);

fn main() {}
