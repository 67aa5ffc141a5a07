//! What bodies mean, on every CPU level and the GPU.

mod bodies;
mod definitions;
mod fragments;
mod groups;
mod imports;
mod items;
mod long_arrays;
mod mutants;
mod numbers;
mod random;
