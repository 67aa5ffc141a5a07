runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        if let 0 = x { 1 } else { 2 }
    }
);

fn main() {}
