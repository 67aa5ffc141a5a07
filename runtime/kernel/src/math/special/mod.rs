//! The special functions, with the meanings that SciPy and NumPy give them.
//!
//! Each is within 4 ULP of the correctly rounded result, except `gammaln` of a negative number. The
//! errors that the files state are distances from the true value, measured on dense samples.
//!
//! Vector code pays for every interval of a piecewise fit, so most of these functions are one
//! formula over their whole domain. A rational function alone would lose too much to rounding; it
//! only ever supplies a small correction to the formula's leading terms.

mod bessel;
mod error_function;
mod gamma_function;
mod gaussian_tail;
mod inverse_error;
mod log_gamma;
mod logistic;
mod scaled_tail;
mod scaling;
mod sine_ratio;
mod stirling;

pub use bessel::i0;
pub use error_function::erf;
pub use gamma_function::gamma;
pub use gaussian_tail::{erfc, ndtr};
pub use inverse_error::{erfcinv, erfinv, ndtri};
pub use log_gamma::gammaln;
pub use logistic::expit;
pub use scaled_tail::erfcx;
pub use sine_ratio::sinc;
