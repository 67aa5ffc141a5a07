//! Methods of complex numbers, with the meanings that `num-complex` gives their names.
//!
//! Unless a function states its own bound, it is within 4 ULP of the larger part of the correctly
//! rounded result, and overflows or underflows only where that does. Special values, signed zeros
//! and branch cuts are those of Annex G of C99. Measured errors are in the same unit, for `f32`
//! and then `f64`.

mod arcsine;
mod arctangent;
mod arithmetic;
mod division;
mod exponential;
mod hyperbolic;
mod logarithm;
mod order;
mod polar;
mod power;
mod range;
mod roots;

pub use arcsine::{acos, acosh, asin, asinh};
pub use arctangent::{atan, atanh};
pub use arithmetic::{conj, l1_norm, mul_add, norm_sqr, scale, unscale};
pub use division::{div, div as fdiv, recip, recip as finv, recip as inv};
pub use exponential::{exp, exp_m1, exp2};
pub use hyperbolic::{cos, cosh, sin, sinh, tan, tanh};
pub use logarithm::{ln, ln_1p, log, log2, log10};
pub use order::{clamp, max, maximum, min, minimum};
pub use polar::{arg, cis, from_polar, norm, norm as abs, to_polar};
pub use power::{expf, powc, powf, powi, powu};
pub use range::{is_finite, is_infinite, is_nan, is_normal};
pub use roots::{cbrt, rsqrt, sqrt};
