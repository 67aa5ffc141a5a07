runtime::ufunc!(
    #[types]
    fn f(x: f32, #[index] i: u32) -> f32 {
        x * i as f32
    }
);

fn main() {}
