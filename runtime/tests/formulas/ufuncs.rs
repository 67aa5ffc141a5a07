//! One ufunc of each kind that a formula treats differently.

use ufunc_runtime::ufunc;

ufunc!(
    #[types(T = [i32, i64, float, complex])]
    #[reduce(identity = 0, reorderable, widen)]
    pub fn sum<T>(a: T, b: T) -> T {
        a + b
    }

    #[types(T = [i32, i64, float, complex])]
    #[reduce(identity = 1, reorderable)]
    pub fn product<T>(a: T, b: T) -> T {
        a * b
    }

    #[types(T = [i32, i64, f16, f32, f64])]
    #[reduce(reorderable)]
    pub fn larger<T>(a: T, b: T) -> T {
        a.maximum(b)
    }

    /// A left fold with a parameter.
    #[types(T = [f32, f64])]
    pub fn smooth<T>(level: T, sample: T, #[param(default = 0.25)] rate: T) -> T {
        level + rate * (sample - level)
    }

    /// A left fold whose inputs differ in dtype.
    #[types]
    pub fn grow(amount: f32, percent: i8) -> f32 {
        amount + amount * percent as f32 / 100.0
    }

    #[types(T = [f16, f32, f64])]
    pub fn exp<T>(x: T) -> T {
        x.exp()
    }

    #[types(T = [f16, f32, f64])]
    pub fn sqrt<T>(x: T) -> T {
        x.sqrt()
    }

    #[types(T = [i32, f32, f64])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }

    #[types(T = [f16, f32, f64])]
    pub fn parts<T>(x: T) -> (T, i32) {
        (x.fract(), x as i32)
    }

    #[types(T = [f32, f64])]
    pub fn look_up<T>(x: T, #[param] table: &[T]) -> T {
        table[x.abs() as usize] - x
    }

    #[types]
    pub fn recode(x: u8, #[param] table: &[u8]) -> u8 {
        table[x as usize]
    }
);
