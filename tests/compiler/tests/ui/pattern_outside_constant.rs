const LIMIT: u8 = 7;

runtime::ufunc!(
    #[types]
    fn f(x: u8) -> u8 {
        match x {
            LIMIT => 0,
            _ => x,
        }
    }
);

fn main() {}
