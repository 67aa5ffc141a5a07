//! What bodies mean, on every CPU level and the GPU.

mod bodies;
mod definitions;
mod imports;
mod mutants;
mod numbers;
mod random;
