//! Threads, instruction sets and the state of the GPU.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ufunc_python::__private::{OrRaise, gpu, opened_gpu};
use ufuncs::CpuLevel;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(set_num_threads, module)?)?;
    module.add_function(wrap_pyfunction!(num_threads, module)?)?;
    module.add_function(wrap_pyfunction!(set_cpu_level, module)?)?;
    module.add_function(wrap_pyfunction!(cpu_level, module)?)?;
    module.add_function(wrap_pyfunction!(synchronize, module)?)?;
    module.add_function(wrap_pyfunction!(fallback_count, module)?)?;
    module.add_function(wrap_pyfunction!(gpu_info, module)?)
}

/// Sets the most threads that one CPU call uses; 0 restores the default. Results do not depend on it.
#[pyfunction]
fn set_num_threads(n: isize) -> PyResult<()> {
    let refusal = |_| PyValueError::new_err(format!("the number of threads cannot be {n}"));
    n.try_into().map(ufuncs::set_num_threads).map_err(refusal)
}

/// The most threads that one CPU call uses.
#[pyfunction]
fn num_threads() -> usize {
    ufuncs::num_threads()
}

const LEVELS: [(&str, CpuLevel); 3] =
    [("baseline", CpuLevel::Baseline), ("avx2", CpuLevel::Avx2), ("avx512", CpuLevel::Avx512)];

/// Limits the calls that this thread makes to the instructions of "baseline", "avx2" or "avx512".
/// Returns the level now in use, which is lower if the processor lacks that one.
#[pyfunction]
fn set_cpu_level(level: &str) -> PyResult<String> {
    let (_, level) = LEVELS.into_iter().find(|&(name, _)| name == level).ok_or_else(|| {
        let names = LEVELS.map(|(name, _)| name).join(", ");
        PyValueError::new_err(format!("the level must be one of {names}, not {level:?}"))
    })?;
    ufuncs::set_cpu_level(level);
    Ok(cpu_level())
}

/// The instructions that this thread's calls use: "baseline", "avx2" or "avx512".
#[pyfunction]
fn cpu_level() -> String {
    format!("{:?}", ufuncs::cpu_level()).to_lowercase()
}

/// Waits until the GPU has finished all work, and raises its error if it has failed.
#[pyfunction]
fn synchronize(py: Python<'_>) -> PyResult<()> {
    opened_gpu().map_or(Ok(()), |device| py.detach(|| device.synchronize()).or_raise())
}

/// How many calls the CPU has run so far because the GPU could not.
#[pyfunction]
fn fallback_count() -> u64 {
    ufuncs::fallback_count()
}

/// Opens the GPU, and gives its `name` and `driver` and what it can do.
#[pyfunction]
fn gpu_info(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let (device, facts) = (gpu(py)?, PyDict::new(py));
    let info = device.gpu_info().expect("the device is a GPU");
    facts.set_item("name", &info.name)?;
    facts.set_item("driver", &info.driver)?;
    facts.set_item("is_hardware", info.is_hardware)?;
    facts.set_item("has_f64", info.has_f64)?;
    facts.set_item("has_int64", info.has_int64)?;
    facts.set_item("emulates_f64", info.emulates_f64)?;
    facts.set_item("emulates_int64", info.emulates_int64)?;
    facts.set_item("same_bits", info.same_bits)?;
    facts.set_item("max_array_size", info.max_array_size)?;
    Ok(facts)
}
