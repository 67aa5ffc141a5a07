//! The maths library, called from plain Rust.

mod special;
