//! The methods on every device, tested with small ufuncs of their own against naive loops.

mod accumulate;
mod arrays;
mod at;
mod contention;
mod errors;
mod large;
#[cfg(feature = "gpu")]
mod limits;
mod memory;
mod order;
mod products;
mod random;
mod reduce;
mod semantics;
mod support;
mod ufuncs;

type Outcome = Result<(), ufunc_runtime::Error>;
