//! What bodies mean, on every CPU level and the GPU.

mod assertions;
mod batches;
mod bodies;
mod cores;
mod definitions;
mod fragments;
mod groups;
mod imports;
mod items;
mod long_arrays;
mod loops;
mod mutants;
mod numbers;
mod random;
mod reductions;
mod small_tables;
