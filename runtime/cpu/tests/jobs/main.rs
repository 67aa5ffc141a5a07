//! Jobs built by hand, against plain Rust that takes one element at a time.

mod formula;
mod lists;
mod memory;
mod order;
mod sinks;
mod tables;
