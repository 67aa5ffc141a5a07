//! NumPy's `.npy` files.

mod descriptor;
mod header;
mod save;

use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::path::Path;

use ndarray_npy::npy::header::{Header, Layout as Order};

use super::{Array, ArrayRef};
use crate::casting::component_size;
use crate::error::{self, Error, Result};
use crate::layout::{Layout, checked_len};
use crate::{DType, Device};

/// What went wrong with a file, before its path is added.
type Fault = Box<dyn std::error::Error>;

impl Array {
    /// Reads a `.npy` file into host memory, keeping its C or Fortran order.
    pub fn read_npy(path: impl AsRef<Path>) -> Result<Array> {
        read(path.as_ref()).map_err(|fault| file_error("read", path.as_ref(), fault))
    }
}

impl ArrayRef {
    /// Writes a `.npy` file, from any device. If that fails, a regular file at `path` is left as it
    /// was. Links are followed, and a file keeps its mode and owner.
    ///
    /// NumPy has no `bfloat16`; convert it with [`astype`](Self::astype) first.
    pub fn write_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        write(self, path.as_ref()).map_err(|fault| file_error("write", path.as_ref(), fault))
    }
}

fn file_error(action: &'static str, path: &Path, fault: Fault) -> Error {
    match fault.downcast::<Error>().map(|error| *error) {
        Ok(error @ (Error::OutOfMemory { .. } | Error::Device { .. })) => error,
        other => {
            let reason = other.map_or_else(|fault| fault.to_string(), |error| error.to_string());
            error::file(action, path, reason)
        }
    }
}

fn read(path: &Path) -> Result<Array, Fault> {
    let mut file = File::open(path)?;
    let header = header::read(&mut file)?;
    let spelling = header.type_descriptor.as_string();
    let Some((dtype, is_swapped)) = spelling.and_then(|spelling| descriptor::parse(spelling))
    else {
        let found = &header.type_descriptor;
        return Err(format!(
            "its dtype {found} is not supported; save bools, integers, floats or complex numbers"
        )
        .into());
    };
    let needed = checked_len(&header.shape, dtype)? * dtype.size();
    let truncated = |present: &dyn std::fmt::Display| -> Fault {
        let shape = &header.shape;
        format!("it is truncated: shape {shape:?} of {dtype} needs {needed} bytes, but {present} follow the header").into()
    };
    // A pipe has no size to check.
    let metadata = file.metadata()?;
    if metadata.is_file() {
        let present = metadata.len().saturating_sub(file.stream_position()?);
        if present < needed as u64 {
            return Err(truncated(&present));
        }
    }

    let axes = 0..header.shape.len();
    let layout = match header.layout {
        Order::Standard => Layout::dense(&header.shape, axes, dtype)?,
        Order::Fortran => Layout::dense(&header.shape, axes.rev(), dtype)?,
    };
    let mut array = Array::zeros(&[needed], DType::U8, &Device::cpu())?;
    let bytes = array.as_slice_mut::<u8>()?;
    file.read_exact(bytes).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => truncated(&"fewer"),
        _ => error.into(),
    })?;
    if dtype == DType::Bool {
        bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
    } else if is_swapped {
        bytes.chunks_exact_mut(component_size(dtype)).for_each(<[u8]>::reverse);
    }
    // Our allocations are aligned for every dtype.
    (array.raw.dtype, array.raw.layout) = (dtype, layout);
    Ok(array)
}

fn write(array: &ArrayRef, path: &Path) -> Result<(), Fault> {
    let descriptor = descriptor::of(array.dtype)
        .ok_or("NumPy has no bfloat16; convert the array to float32 first")?;
    let is_fortran = !array.is_contiguous() && array.layout.is_column_major();
    let header = Header {
        type_descriptor: format!("'{descriptor}'").parse()?,
        layout: if is_fortran { Order::Fortran } else { Order::Standard },
        shape: array.shape().to_vec(),
    };
    let copy;
    let in_order = if is_fortran { array.transpose() } else { array.view() };
    let dense: &ArrayRef = if in_order.is_contiguous() && array.device().is_cpu() {
        &in_order
    } else {
        copy = in_order.to_device(&Device::cpu())?;
        &copy
    };
    let offset = if dense.is_empty() { 0 } else { dense.layout.offset * dense.dtype.size() };
    let layout = Layout { offset, ..Layout::vector(dense.len() * dense.dtype.size()) };
    let bytes = ArrayRef { dtype: DType::U8, ..dense.with_layout(layout) };
    Ok(save::save(path, &[&header.to_bytes()?, bytes.as_slice::<u8>()?])?)
}
