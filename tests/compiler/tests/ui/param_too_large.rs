runtime::ufunc!(
    #[types]
    fn f(x: i32, #[param] w: [i32; 65]) -> i32 {
        x * w[0]
    }
);

fn main() {}
