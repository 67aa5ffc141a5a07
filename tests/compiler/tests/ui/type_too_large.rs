runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let a = [[x; 100]; 100];
        a[0][0]
    }
);

fn main() {}
