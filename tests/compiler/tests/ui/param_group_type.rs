runtime::ufunc!(
    #[types]
    fn f(x: i32, #[param] w: [i32; 2]) -> i32 {
        x * w[0]
    }
);

fn main() {
    let _ = f(1, [1, 2, 3]);
}
