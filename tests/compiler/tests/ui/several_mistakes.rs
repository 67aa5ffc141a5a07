runtime::ufunc!(
    #[types]
    fn f(x: f32) -> f32 {
        let y = x.sine();
        let v = vec![x];
        let n: i32 = x;
        missing
    }
    #[types]
    fn g(n: u8) -> u8 {
        n + 256
    }
);

// The stand-ins keep callers from adding errors.
fn main() {
    let _ = f(1.0);
    let _ = g::with(1).run();
}
