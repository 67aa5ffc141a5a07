//! `ufuncs._native`: the catalog, and the few functions that are not ufuncs.

mod counting;
mod gpu;
mod settings;
mod vectorize;

use pyo3::prelude::*;
use ufunc_python::__private::{Input, OrRaise, gpu, publish, serve};
use ufuncs::{CATALOG, Device, Entry};

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    serve(module)?;
    let all = CATALOG.iter().map(Entry::ufunc).chain([ufuncs::astype::UFUNC]);
    ufunc_python::export(module, all.clone())?;
    for ufunc in all {
        module.getattr(ufunc.name())?.setattr("__module__", "ufuncs")?;
    }
    for entry in CATALOG {
        let ufunc = module.getattr(entry.ufunc().name())?;
        entry.aliases().try_for_each(|alias| module.add(alias, &ufunc))?;
    }
    // `setattr`, unlike `add`, leaves these out of `__all__`; the Python modules wrap them.
    module.setattr("_copy", wrap_pyfunction!(copy, module)?)?;
    module.setattr("_bincount", wrap_pyfunction!(counting::bincount, module)?)?;
    module.setattr("_histogram", wrap_pyfunction!(counting::histogram, module)?)?;
    gpu::add_to(module)?;
    vectorize::add_to(module)?;
    settings::add_to(module)
}

/// A row-major copy of `array`, on the GPU or as a NumPy array.
// Pickles of device arrays name this function.
#[pyfunction(name = "_copy")]
fn copy<'py>(array: &Bound<'py, PyAny>, to_gpu: bool) -> PyResult<Bound<'py, PyAny>> {
    let (py, input) = (array.py(), Input::new(array)?);
    let (array, device) = (input.array(), if to_gpu { gpu(py)? } else { Device::cpu() });
    publish(py, py.detach(|| array.to_device(&device)).or_raise()?)
}
