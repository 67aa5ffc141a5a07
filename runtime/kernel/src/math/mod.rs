//! The maths library, written once in the body language and compiled for the CPU and the GPU.
//!
//! A method call in a body, such as `x.exp()`, is a call of the helper of that name in [`real`],
//! [`integer`] or [`complex`], with the receiver as its first argument.

pub mod complex;
pub mod integer;
pub mod narrow;
mod polynomial;
pub mod real;
mod special;
mod squaring;
