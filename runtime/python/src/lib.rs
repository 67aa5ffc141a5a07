//! Exports `ufunc!` definitions from a Python extension module, as objects that behave like NumPy's
//! ufuncs.
//!
//! ```ignore
//! use pyo3::prelude::*;
//!
//! ufunc_runtime::ufunc!(
//!     #[types(T = [f32, f64])]
//!     pub fn leaky_relu<T>(x: T, #[param(default = 0.01)] slope: T) -> T {
//!         if x < 0.0 { slope * x } else { x }
//!     }
//! );
//!
//! #[pymodule(gil_used = true)]
//! fn activations(module: &Bound<'_, PyModule>) -> PyResult<()> {
//!     ufunc_python::export(module, [leaky_relu::UFUNC])
//! }
//! ```
//!
//! Python then calls `activations.leaky_relu(x, slope=0.2, out=y)`.

// A call flows through these in order: `ufunc` is the Python object, `arguments` sorts what it was
// given, `overrides` offers the call to the operands, `call`, `methods` or `at` runs it on an `input` or
// `output` for each array, and `wrap` gives the results their Python types. The commonest
// calls take the shortcut `plain` instead.
mod arguments;
mod at;
mod call;
mod device;
mod dtype;
mod error;
mod fuse;
mod host;
mod input;
mod key;
mod methods;
mod namesakes;
mod output;
mod overrides;
mod params;
mod plain;
mod sharing;
mod signature;
mod staying;
mod ufunc;
mod wrap;

use pyo3::prelude::*;
use ufunc_runtime::Ufunc;

/// Adds each of `ufuncs` to `module` under its own name. Parameters become keyword arguments.
///
/// If the same version of the Python package `ufuncs` is installed, its runtime runs them, so they
/// take its device arrays and follow its `set_num_threads`. Otherwise this module's own copy of the
/// runtime does, on NumPy arrays only.
pub fn export(
    module: &Bound<'_, PyModule>,
    ufuncs: impl IntoIterator<Item = &'static Ufunc>,
) -> PyResult<()> {
    let (py, home) = (module.py(), module.name()?);
    // Without this, a missing NumPy would show up as a panic in the first call.
    py.import("numpy")?;
    dtype::learn_all(py)?;
    let adopt = sharing::find_adopter(py)?;
    for ufunc in ufuncs {
        let object = match &adopt {
            Some(adopt) => adopt.call1((sharing::Description::of(ufunc), &home))?,
            None => ufunc::PyUfunc::create(ufunc, &home)?.into_any(),
        };
        module.add(ufunc.name(), object)?;
    }
    Ok(())
}

/// What the package `ufuncs` needs beyond [`export`]. It is not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::device::{DeviceView, gpu, opened_gpu};
    pub use crate::dtype::parse_required as parse_dtype;
    pub use crate::error::OrRaise;
    pub use crate::input::Input;
    pub use crate::output::publish;
    pub use crate::sharing::serve;
    pub use crate::ufunc::PyUfunc;
}
