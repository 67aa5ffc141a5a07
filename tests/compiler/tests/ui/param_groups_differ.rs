runtime::ufunc!(
    #[types]
    fn f(x: i32, #[param] w: [i32; 2]) -> i32 {
        x * w[0]
    }
    #[types]
    fn f(x: u8, #[param] w: [u8; 3]) -> u8 {
        x * w[0]
    }
);

fn main() {}
