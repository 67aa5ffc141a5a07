//! Define NumPy-style elementwise functions once and run them on the CPU and the GPU.

mod arange;
mod array;
mod call;
mod cast;
mod device;
mod element;
mod event;
mod expr;
#[cfg(feature = "gpu")]
mod fallback;
mod formula;
#[cfg(feature = "gpu")]
mod gpu;
mod memory;
mod methods;
mod operand;
mod slots;
mod ufunc;

pub use arange::Arange;
pub use array::{Along, Array, ArrayRef, ArrayView, ArrayViewMut};
pub use call::{Call, Options};
pub use cast::astype;
pub use device::{Device, fallback_count};
pub use element::Element;
pub use event::Event;
pub use expr::Expr;
#[cfg(feature = "gpu")]
pub use gpu::{GpuInfo, GpuOptions, MemoryUse};
pub use half::{bf16, f16};
pub use methods::{Accumulate, At, IntoIndices, Outer, Reduce, ReduceAt};
pub use num_complex::Complex;
pub use operand::{IntoOutputs, Operand, Out};
pub use ufunc::{Parameter, Signature, Ufunc};
pub use ufunc_cpu::{CpuLevel, cpu_level, num_threads, set_cpu_level, set_num_threads};
pub use ufunc_kernel::{DType, ParseDTypeError};
pub use ufunc_plan::layout::{Order, Slice};
pub use ufunc_plan::{Casting, Error, MAX_DIMS, Scalar};
use ufunc_plan::{casting, error, layout, overlap, resolve, scalar};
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
/// | `lazy(…)` | the call as a step of a formula, an [`Expr`] |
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
    pub use ufunc_cpu::{Run, Shortcut};
    pub use ufunc_kernel::__private::*;

    pub use crate::__builder_methods as builder_methods;
    pub use crate::call::params::Group;
    pub use crate::call::plain_shortcut;
    pub use crate::formula::{Formula, MAX_STEPS, Plan, Step, Term, View};
    pub use crate::resolve::SpecialCase;
    pub use crate::ufunc::result_dtypes;
    pub use crate::{Array, Call, Error, Expr, IntoOutputs, Operand, Out, Scalar, Ufunc};
}
