//! Methods of the real floating-point types.

mod arithmetic;
mod order;
mod remainder;
mod representation;

pub use arithmetic::{fract, powi, recip, round, signum, to_degrees, to_radians};
pub use order::{clamp, max, midpoint, min};
pub use remainder::{div_euclid, fmod, rem_euclid};
pub use representation::{frexp, is_normal, is_subnormal, ldexp, next_down, next_up};
