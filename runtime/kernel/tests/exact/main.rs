//! The exact part of the maths library, against `std` and `half`.

mod integer;
mod narrow;
mod real;
