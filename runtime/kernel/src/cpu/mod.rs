//! What generated Rust calls.

mod batches;
pub mod columns;
pub mod cores;
pub mod elementwise;
pub mod lanes;
mod levels;
pub mod lookup;
mod permute;
pub mod scalar;
pub mod states;
pub mod update;
pub mod vector;

/// An `assert!` of a body.
#[derive(Debug)]
pub struct Assertion {
    /// The [`Status`](crate::table::Status) that stands for it.
    pub code: u32,
    /// Its text.
    pub text: &'static str,
}

impl Assertion {
    /// Fails as Rust's `assert!` does.
    #[cold]
    pub fn panic(&self) -> ! {
        panic!("{}", self.text)
    }
}

/// A value, or the assertion that failed on the way to it.
pub type Checked<T> = Result<T, &'static Assertion>;

/// One instance of a ufunc or helper, as plain Rust calls it.
#[diagnostic::on_unimplemented(
    message = "no loop of this function takes `{Arguments}`",
    note = "pass every input and parameter, with exactly the types of one loop"
)]
pub trait ScalarFunction<Arguments, Output> {
    /// Computes one element.
    fn call(arguments: Arguments) -> Output;
}
