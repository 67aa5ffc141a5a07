//! Methods of the real floating-point types.

mod arcsine;
mod arctangent;
mod arithmetic;
mod constants;
mod exact;
mod exp_minus_one;
mod exponential;
mod extended_logarithm;
mod huge_angle;
mod hyperbolic;
mod hypotenuse;
mod inverse_hyperbolic;
mod logarithm;
mod order;
mod power;
mod remainder;
mod representation;
mod roots;
mod scaling;
mod tabled;
mod trigonometric;

pub use super::special::*;
pub use arcsine::{acos, asin};
pub use arctangent::{atan, atan2};
pub use arithmetic::{fract, powi, recip, round, signum, to_degrees, to_radians};
pub use exact::{fast_two_sum, two_product, two_sum};
pub use exp_minus_one::exp_m1;
pub use exponential::{exp, exp_parts, exp_sum, exp2};
pub use extended_logarithm::{ln_parts, log};
pub use hyperbolic::{cosh, sinh, tanh};
pub use hypotenuse::hypot;
pub use inverse_hyperbolic::{acosh, asinh, atanh};
pub use logarithm::{ln, ln_1p, log2, log10};
pub use order::{clamp, max, maximum, midpoint, min, minimum};
pub use power::powf;
pub use remainder::{div_euclid, fmod, rem_euclid};
pub use representation::{frexp, is_normal, is_subnormal, ldexp, next_down, next_up};
pub use roots::{cbrt, rsqrt};
pub use scaling::{nearest_power, scale_normal};
pub use trigonometric::{cos, cos_pi, sin, sin_cos, sin_pi, tan};

// Building blocks of the complex functions.
pub(super) use constants::{half_pi, ln_2};
pub(super) use extended_logarithm::ln_terms;
pub(super) use logarithm::{ln_sum, split_normal};
pub(super) use scaling::{is_positive_below, sorted_magnitudes};
