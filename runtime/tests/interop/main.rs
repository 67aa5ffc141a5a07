//! Arrays that come from, or go to, other libraries and files.

mod ndarrays;
mod npy;
#[cfg(unix)]
mod npy_targets;
