runtime::ufunc!(
    #[types]
    fn f(x: i32) -> i32 {
        let z: Complex<i32> = Complex::new(x, x);
        z.re
    }
);

fn main() {}
