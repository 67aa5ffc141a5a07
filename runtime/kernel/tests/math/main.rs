//! The maths library, called from plain Rust.

mod complex;
mod real;
mod special;
