//! What generated Rust calls.

pub mod columns;
pub mod elementwise;
mod levels;
pub mod lookup;
pub mod scalar;
pub mod update;
pub mod vector;

/// One instance of a ufunc or helper, as plain Rust calls it.
#[diagnostic::on_unimplemented(
    message = "no loop of this function takes `{Arguments}`",
    note = "pass every input and parameter, with exactly the types of one loop"
)]
pub trait ScalarFunction<Arguments, Output> {
    /// Computes one element.
    fn call(arguments: Arguments) -> Output;
}
