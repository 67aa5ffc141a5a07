runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        const A: f32 = x;
        A
    }
);

fn main() {}
