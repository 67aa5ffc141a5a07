runtime::ufunc!(
    fn g() {}
    #[types]
    fn f(x: f32) -> f32 {
        let h = g;
        x
    }
);

fn main() {}
