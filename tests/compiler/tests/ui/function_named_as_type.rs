runtime::ufunc!(
    fn f32(x: u8) -> u8 {
        x
    }
);

fn main() {}
