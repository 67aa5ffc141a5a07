runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let g = |y| y;
        x
    }
);

fn main() {}
