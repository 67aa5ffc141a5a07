//! Define NumPy-style elementwise functions once and run them on the CPU and the GPU.

// Until the call path lands.
#![allow(dead_code)]

mod array;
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
mod operand;
mod scalar;

pub use array::{Array, ArrayRef, ArrayView, ArrayViewMut};
pub use casting::Casting;
pub use device::{Device, fallback_count};
pub use element::Element;
pub use error::Error;
pub use event::Event;
#[cfg(feature = "gpu")]
pub use gpu::{GpuInfo, GpuOptions, MemoryUse};
pub use half::{bf16, f16};
pub use layout::{MAX_DIMS, Slice};
pub use num_complex::Complex;
pub use operand::{IntoOutputs, Operand, Out};
pub use scalar::Scalar;
pub use ufunc_kernel::{DType, ParseDTypeError};
#[cfg(feature = "gpu")]
pub use wgpu;
