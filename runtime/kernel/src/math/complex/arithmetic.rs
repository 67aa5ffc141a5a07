//! Methods that are a few real operations, rounded exactly as in `num-complex`.

use crate::ufunc;

ufunc!(
    /// The conjugate.
    #[helper(T = [f32, f64])]
    pub fn conj<T>(z: Complex<T>) -> Complex<T> {
        Complex::new(z.re, -z.im)
    }

    /// Multiplies both parts by `factor`.
    #[helper(T = [f32, f64])]
    pub fn scale<T>(z: Complex<T>, factor: T) -> Complex<T> {
        Complex::new(z.re * factor, z.im * factor)
    }

    /// Divides both parts by `divisor`.
    #[helper(T = [f32, f64])]
    pub fn unscale<T>(z: Complex<T>, divisor: T) -> Complex<T> {
        Complex::new(z.re / divisor, z.im / divisor)
    }

    /// re² + im².
    #[helper(T = [f32, f64])]
    pub fn norm_sqr<T>(z: Complex<T>) -> T {
        z.re * z.re + z.im * z.im
    }

    /// |re| + |im|.
    #[helper(T = [f32, f64])]
    pub fn l1_norm<T>(z: Complex<T>) -> T {
        z.re.abs() + z.im.abs()
    }

    /// `a * b + c`, with fused real operations.
    #[helper(T = [f32, f64])]
    pub fn mul_add<T>(a: Complex<T>, b: Complex<T>, c: Complex<T>) -> Complex<T> {
        let re = a.re.mul_add(b.re, c.re) - a.im * b.im;
        Complex::new(re, a.re.mul_add(b.im, a.im.mul_add(b.re, c.im)))
    }

    /// The mirror image in the line re = im, which is `i * z.conj()`.
    ///
    /// It turns each odd hyperbolic function into its circular twin: sin z = swap(sinh(swap(z))).
    #[helper(T = [f32, f64])]
    pub fn swap<T>(z: Complex<T>) -> Complex<T> {
        Complex::new(z.im, z.re)
    }
);
