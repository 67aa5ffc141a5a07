//! Define NumPy-style elementwise functions once and run them on the CPU and the GPU.

mod array;
mod call;
mod cast;
mod casting;
mod cpu;
mod device;
mod element;
mod error;
mod event;
#[cfg(feature = "gpu")]
mod gpu;
mod launch;
mod layout;
mod methods;
mod operand;
mod plan;
mod resolve;
mod scalar;
mod ufunc;

pub use array::{Array, ArrayRef, ArrayView, ArrayViewMut};
pub use call::{Call, Options};
pub use cast::astype;
pub use casting::Casting;
pub use cpu::{CpuLevel, cpu_level, num_threads, set_cpu_level, set_num_threads};
pub use device::{Device, fallback_count};
pub use element::Element;
pub use error::Error;
pub use event::Event;
#[cfg(feature = "gpu")]
pub use gpu::{GpuInfo, GpuOptions, MemoryUse};
pub use half::{bf16, f16};
pub use layout::{MAX_DIMS, Slice};
pub use methods::{Accumulate, At, IntoIndices, Outer, Reduce, ReduceAt};
pub use num_complex::Complex;
pub use operand::{IntoOutputs, Operand, Out};
pub use plan::Order;
pub use scalar::Scalar;
pub use ufunc::{Parameter, Signature, Ufunc};
pub use ufunc_kernel::{DType, ParseDTypeError};
#[cfg(feature = "gpu")]
pub use wgpu;

/// Defines ufuncs and their helpers.
///
/// The input is Rust items, with options in attributes. Each function marked `#[types]` becomes a
/// function over arrays, and a module of the same name that holds:
///
/// | Item | Use |
/// |---|---|
/// | `with(…)` | a builder with the call's options, a method per defaulted parameter, `run` and `run_into` |
/// | `assign(target, …)` | the call in place, with `target` as first input and as output |
/// | `result_type(…)` | the result's dtype for given input dtypes |
/// | `scalar(…)` | one loop's function, on plain numbers |
/// | `UFUNC` | the [`Ufunc`], for queries, dynamic calls and methods such as `reduce` |
///
/// ```
/// use ufunc_runtime::{Array, ufunc};
///
/// ufunc!(
///     /// Scales `x`, and limits the result.
///     #[types(T = [f32, f64])]
///     pub fn gain<T>(x: T, factor: T, #[param(default = 1.0)] limit: T) -> T {
///         let scaled = x * factor;
///         if scaled > limit { limit } else { scaled }
///     }
/// );
///
/// let x = Array::from_vec(vec![0.125_f32, 0.25, 0.75], &[3])?;
/// assert_eq!(gain(&x, 2)?.to_vec::<f32>()?, [0.25, 0.5, 1.0]);
/// assert_eq!(gain::with(&x, 2).limit(9).run()?.to_vec::<f32>()?, [0.25, 0.5, 1.5]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[macro_export]
macro_rules! ufunc {
    ($($items:tt)*) => {
        $crate::__private::expand! { [$crate] $($items)* }
    };
}

/// What generated code and the Python binding use. It is not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use ufunc_kernel::__private::*;

    pub use crate::__builder_methods as builder_methods;
    pub use crate::cpu::shortcut::{Run, Shortcut};
    pub use crate::resolve::SpecialCase;
    pub use crate::ufunc::result_dtypes;
    pub use crate::{Array, Call, Error, IntoOutputs, Operand, Out, Scalar, Ufunc};
}
