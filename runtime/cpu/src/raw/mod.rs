//! All of the crate's `unsafe`, behind types that check their bounds.
//!
//! Two things are taken on trust. A [`Job`](ufunc_plan::Job) or an operand that is passed in is one
//! that the caller of [`run`](crate::run) vouched for, or the same with its axes reordered. And
//! threads that share a job write different indices of it.

pub mod allocation;
mod block;
mod halves;
pub mod level;
pub mod moves;
mod process;
pub mod program;
mod scratch;
mod sequential;
pub mod shortcut;
mod strided;
pub mod threads;
mod transpose;
mod view;

pub use self::block::Block;
pub use self::scratch::{Host, Scratch};
pub use self::sequential::Sequential;
pub use self::view::View;
