runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match x {
            Some(_) => 1,
            _ => 0,
        }
    }
);

fn main() {}
