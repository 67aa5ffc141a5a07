//! Constants as sums of floats, largest first. The argument only chooses the type.

use crate::ufunc;

ufunc!(
    const LN_2_F32: (f32, f32) = (0.6931472, -1.9046542e-9);
    const LN_2_F64: (f64, f64) = (0.6931471805599453, 2.3190468138462996e-17);
    const HALF_PI_F32: (f32, f32, f32) = (1.5707964, -4.371139e-8, -1.7151245e-15);
    const HALF_PI_F64: (f64, f64, f64) =
        (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33);

    /// ln 2.
    #[helper]
    pub fn ln_2(_like: f32) -> (f32, f32) {
        LN_2_F32
    }
    #[helper]
    pub fn ln_2(_like: f64) -> (f64, f64) {
        LN_2_F64
    }

    /// π/2.
    #[helper]
    pub fn half_pi(_like: f32) -> (f32, f32, f32) {
        HALF_PI_F32
    }
    #[helper]
    pub fn half_pi(_like: f64) -> (f64, f64, f64) {
        HALF_PI_F64
    }
);
