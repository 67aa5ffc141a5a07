//! The device-independent runtime and the CPU executor, tested with small ufuncs of their own.

mod calls;
mod ufuncs;
