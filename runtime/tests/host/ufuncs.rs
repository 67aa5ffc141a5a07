//! The ufuncs under test. Their loops follow NumPy's, for the dtypes that they have.

use ufunc_runtime::{Complex, ufunc};

ufunc!(
    /// The sum.
    #[types(T = [int, float, complex])]
    pub fn add<T>(a: T, b: T) -> T {
        a + b
    }

    #[types(T = [f16, f32, f64])]
    #[route((int, int) => f64)]
    pub fn divide<T>(a: T, b: T) -> T {
        a / b
    }

    #[types(T = [i8, f32])]
    #[reject(bool)]
    pub fn negative<T>(x: T) -> T {
        -x
    }

    #[types(T = [int])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }
    #[types]
    pub fn less(a: i64, b: u64) -> bool {
        a < 0 || (a as u64) < b
    }
    #[types]
    pub fn less(a: u64, b: i64) -> bool {
        b > 0 && a < b as u64
    }
    #[types(T = [f16, f32, f64])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }

    // Without mixed 64-bit loops, as a user would write it.
    #[types(T = [u8, i64, u64, f64])]
    pub fn equal<T>(a: T, b: T) -> bool {
        a == b
    }

    #[types(T = [f16, f32, f64], N = [i32, i64])]
    pub fn ldexp<T, N>(x: T, n: N) -> T {
        x * (1 << n) as T
    }

    #[types(T = [u8, i64, f32, f64])]
    pub fn where_<T>(condition: bool, x: T, y: T) -> T {
        if condition { x } else { y }
    }

    #[types(T = [f32, f64])]
    pub fn near<T>(a: T, b: T, #[param(default = 1e-5)] rtol: T) -> bool {
        (a - b).abs() <= rtol * b.abs()
    }

    #[types(T = [f32, f64])]
    pub fn quantize<T>(x: T, #[param(default = 0.5)] step: T) -> (i32, T) {
        let level = (x / step).floor();
        (level as i32, x - level * step)
    }

    #[types(T = [f32])]
    pub fn descend<T>(weight: T, velocity: T, gradient: T, #[param] rate: T) -> (T, T) {
        let velocity = 0.5 * velocity + gradient;
        (weight - rate * velocity, velocity)
    }

    #[types(T = [u8, f16])]
    pub fn offset<T>(x: T, #[param] by: T) -> T {
        x + by
    }

    #[types((A, B) = [(u8, f32), (i16, f32), (i32, f64)])]
    pub fn scale<A, B>(raw: A, gain: B) -> B {
        raw as B * gain
    }

    #[types(B = [i32, f32])]
    pub fn halve<B>(x: f32) -> (B, f32) {
        ((x / 2.0) as B, x)
    }

    #[types(T = [f32, f64])]
    pub fn energy<T>(z: Complex<T>) -> T {
        z.re * z.re + z.im * z.im
    }

    #[types]
    pub fn recode(index: u32, #[param] codes: &[i8]) -> i8 {
        codes[index as usize]
    }

    #[types(T = [f16, f32])]
    pub fn look_up<T>(index: u32, gain: T, #[param] table: &[T]) -> T {
        gain * table[index as usize]
    }

    /// It never ends for 0.
    #[types]
    pub fn collatz_steps(start: u32) -> u32 {
        let mut n = start;
        let mut steps = 0;
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        steps
    }

    #[types(T = [u8, i16, i32, i64, f16, f32, f64])]
    pub fn mix<T>(a: T, b: T, c: T) -> (T, T) {
        (a + 2 * b + 4 * c, a * b)
    }

    /// A sum whose vector form leaves some elements to the scalar one.
    #[types(T = [i16, f32, f64])]
    pub fn hesitant_add<T>(a: T, b: T) -> T {
        if rare(a > 7) { b + a } else { a + b }
    }
);
