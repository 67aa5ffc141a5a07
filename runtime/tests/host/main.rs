//! The device-independent runtime and the CPU executor, tested with small ufuncs of their own.

mod arena;
mod calls;
mod casts;
mod errors;
mod large;
mod layouts;
mod memory;
mod overlap;
mod threads;
mod ufuncs;
mod views;
mod weak;

type Outcome = Result<(), ufunc_runtime::Error>;
