//! NumPy's `.npy` files.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use ndarray_npy::npy::header::{self, Header};

use super::{Array, ArrayRef};
use crate::casting::component_size;
use crate::error::{Error, Result};
use crate::layout::{Layout, checked_len};
use crate::{DType, Device};

/// The longest header that is parsed. NumPy has the same limit.
const MAX_HEADER: usize = 10_000;

const NATIVE_ORDER: char = if cfg!(target_endian = "big") { '>' } else { '<' };

/// What went wrong with a file, before its path is added.
type Fault = Box<dyn std::error::Error>;

impl Array {
    /// Reads a `.npy` file into host memory, keeping its C or Fortran order.
    pub fn read_npy(path: impl AsRef<Path>) -> Result<Array> {
        read(path.as_ref()).map_err(|fault| file_error("read", path.as_ref(), fault))
    }
}

impl ArrayRef {
    /// Writes a `.npy` file, from any device. If that fails, a file already at `path` is untouched.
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
            Error::File { action, path: path.to_owned(), reason }
        }
    }
}

/// NumPy's type string without its byte order, such as `f4`.
fn type_code(dtype: DType) -> Option<String> {
    let letter = match dtype {
        DType::BF16 => return None,
        // `b`, `i`, `u`, `f` or `c`.
        _ => dtype.name().chars().next()?,
    };
    Some(format!("{letter}{}", dtype.size()))
}

fn read(path: &Path) -> Result<Array, Fault> {
    let mut file = File::open(path)?;
    let header = read_header(&mut file)?;
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    let code = descriptor.trim_start_matches(['<', '>', '|', '=']);
    let Some(&dtype) = DType::ALL.iter().find(|&&dtype| type_code(dtype).as_deref() == Some(code))
    else {
        let found = &header.type_descriptor;
        return Err(format!(
            "its dtype {found} is not supported; save bools, integers, floats or complex numbers"
        )
        .into());
    };
    let needed = checked_len(&header.shape, dtype)? * dtype.size();
    let present = file.metadata()?.len().saturating_sub(file.stream_position()?);
    if present < needed as u64 {
        let shape = &header.shape;
        return Err(format!("it is truncated: shape {shape:?} of {dtype} needs {needed} bytes, but {present} follow the header").into());
    }

    let axes = 0..header.shape.len();
    let layout = match header.layout {
        header::Layout::Standard => Layout::dense(&header.shape, axes, dtype)?,
        header::Layout::Fortran => Layout::dense(&header.shape, axes.rev(), dtype)?,
    };
    let mut array = Array::zeros(&[needed], DType::U8, &Device::cpu())?;
    let bytes = array.as_slice_mut::<u8>()?;
    file.read_exact(bytes)?;
    if dtype == DType::Bool {
        bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
    } else if descriptor.starts_with(['<', '>']) && !descriptor.starts_with(NATIVE_ORDER) {
        bytes.chunks_exact_mut(component_size(dtype)).for_each(<[u8]>::reverse);
    }
    // Our allocations are aligned for every dtype.
    (array.raw.dtype, array.raw.layout) = (dtype, layout);
    Ok(array)
}

/// The parser allocates whatever length a header claims and recurses on its brackets, so both are
/// checked first. The file is left at the start of the data.
fn read_header(file: &mut File) -> Result<Header, Fault> {
    let mut start = Vec::new();
    Read::take(&*file, MAX_HEADER as u64 + 12).read_to_end(&mut start)?;
    let (length, rest) = match start.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]) as usize, rest),
        Some([_, _, a, b, c, d, rest @ ..]) => {
            (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest)
        }
        Some(_) => (1, &[][..]),
        None if start.starts_with(b"PK") => {
            return Err("it is a .npz or other zip archive; extract a .npy file from it".into());
        }
        None => {
            return Err("it is not a .npy file: it does not start with NumPy's signature".into());
        }
    };
    if length > MAX_HEADER {
        return Err(
            format!("its header claims {length} bytes, and the limit is {MAX_HEADER}").into()
        );
    }
    let text = rest.get(..length).ok_or("it is truncated inside its header")?;
    if text.contains(&b'[') || text.iter().filter(|byte| b"({".contains(byte)).count() > 2 {
        return Err(
            "its dtype is structured or has a unit, which is not supported; save plain numbers"
                .into(),
        );
    }
    file.rewind()?;
    Ok(Header::from_reader(file)?)
}

fn write(array: &ArrayRef, path: &Path) -> Result<(), Fault> {
    static WRITES: AtomicU64 = AtomicU64::new(0);

    let code = type_code(array.dtype)
        .ok_or("NumPy has no bfloat16; convert the array to float32 first")?;
    let order = if array.dtype.size() == 1 { '|' } else { NATIVE_ORDER };
    let is_fortran = !array.is_contiguous() && array.layout.is_column_major();
    let header = Header {
        type_descriptor: format!("'{order}{code}'").parse()?,
        layout: if is_fortran { header::Layout::Fortran } else { header::Layout::Standard },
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
    let (header, bytes) = (header.to_bytes()?, bytes.as_slice::<u8>()?);

    // Writing beside the target and renaming keeps a failure from leaving half a file.
    let unique =
        format!("{}-{}.partial", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let partial = path.with_added_extension(unique);
    let mut file = File::create_new(&partial)?;
    let written =
        file.write_all(&header).and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
    drop(file);
    Ok(written
        .and_then(|()| fs::rename(&partial, path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))?)
}
