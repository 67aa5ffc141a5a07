//! What bodies mean, on every CPU level and the GPU.

mod bodies;
mod definitions;
mod fragments;
mod imports;
mod long_arrays;
mod mutants;
mod numbers;
mod random;
