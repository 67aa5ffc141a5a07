//! Methods of the integers and of `bool`.
//!
//! Each gives what `std` gives. Where `std` panics, or has the method for one signedness only, its
//! documentation states the result.

mod bits;
mod division;
mod order;
mod overflow;
mod powers;
mod sign;
mod words;

pub use bits::*;
pub use division::*;
pub use order::*;
pub use overflow::*;
pub use powers::*;
pub use sign::*;
pub use words::*;
