runtime::ufunc!(
    #[types]
    fn f(x: [[f32; 17]; 16]) -> f32 {
        x[0][0]
    }
);

fn main() {}
