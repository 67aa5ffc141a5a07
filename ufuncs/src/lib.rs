//! NumPy's ufuncs for Rust, and the means to write more, with the same bits on the CPU and the GPU.
//!
//! ```
//! # #[cfg(feature = "catalog")] {
//! use ufuncs::{Array, hypot};
//!
//! let column = Array::from_vec(vec![5.0_f32, 9.0], &[2, 1])?;
//! let lengths = hypot(&column, 12)?;
//! assert_eq!(lengths.to_vec::<f32>()?, [13.0, 15.0]);
//! # }
//! # Ok::<(), ufuncs::Error>(())
//! ```
//!
//! Every function of the catalog is an ordinary [`ufunc!`] definition. Each family is a Cargo
//! feature, and [`CATALOG`] lists what the enabled ones hold.

mod catalog;

#[cfg(feature = "arithmetic")]
mod arithmetic;
#[cfg(feature = "bitwise")]
mod bitwise;
#[cfg(feature = "comparison")]
mod comparison;
#[cfg(feature = "complex")]
mod complex;
#[cfg(feature = "counting")]
mod counting;
#[cfg(feature = "division")]
mod division;
#[cfg(feature = "exponential")]
mod exponential;
#[cfg(feature = "floating")]
mod floating;
#[cfg(feature = "hyperbolic")]
mod hyperbolic;
#[cfg(feature = "logical")]
mod logical;
#[cfg(feature = "lookup")]
mod lookup;
#[cfg(feature = "powers")]
mod powers;
#[cfg(feature = "random")]
mod random;
#[cfg(feature = "reductions")]
mod reductions;
#[cfg(feature = "rounding")]
mod rounding;
#[cfg(feature = "selection")]
mod selection;
#[cfg(feature = "special")]
mod special;
#[cfg(feature = "trigonometric")]
mod trigonometric;
#[cfg(feature = "vectors")]
mod vectors;

pub use catalog::*;
#[cfg(feature = "counting")]
pub use counting::{bincount, histogram};
#[cfg(feature = "random")]
pub use random::philox4x32;
#[cfg(feature = "reductions")]
pub use reductions::std;
pub use ufunc_runtime::*;
