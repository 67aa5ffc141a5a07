runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        match x {
            ..0 => 0,
            1.. => 1,
        }
    }
);

fn main() {}
