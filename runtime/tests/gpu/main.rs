//! The GPU back end, against the CPU.

#![cfg(feature = "gpu")]

mod arithmetic;
mod asynchrony;
mod faults;
mod hard_cases;
mod interop;
mod layouts;
mod limits;
mod memory;
mod shaders;
mod support;
