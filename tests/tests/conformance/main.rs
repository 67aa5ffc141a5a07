//! The catalog against NumPy, CPython and itself, on every CPU level and the GPU.
//!
//! `UFUNC_ONLY=add,sin` narrows the tests that run kernels to those functions.

mod catalog_page;
mod cpython;
mod edge_kinds;
mod methods;
mod numbers;
mod numpy_accuracy;
mod numpy_values;
mod random;
mod reductions;
mod result_types;
mod same_bits;
mod sample;
mod small_integers;
mod translation;
