//! The maths library, called from plain Rust.

mod real;
mod special;
