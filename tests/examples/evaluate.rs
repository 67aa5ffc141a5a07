//! Runs a catalog ufunc on raw values, for `scripts/accuracy`: `evaluate NAME DTYPE`.
//!
//! Standard input holds all values of the first argument, then of the second. Standard output gets
//! the result's dtype on one line, then its values. Both are in native byte order.

use std::error::Error;
use std::io::{self, Read, Write};

use bytemuck::Pod;
use ufuncs::{Array, CATALOG, Complex, DType, Element, Operand, bf16, f16};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Calls a function that is generic over the floating element types.
macro_rules! with_element {
    ($dtype:expr, $function:ident($argument:expr)) => {
        match $dtype {
            DType::F16 => $function::<f16>($argument),
            DType::BF16 => $function::<bf16>($argument),
            DType::F32 => $function::<f32>($argument),
            DType::F64 => $function::<f64>($argument),
            DType::C64 => $function::<Complex<f32>>($argument),
            DType::C128 => $function::<Complex<f64>>($argument),
            other => Err(format!("{other} is not a floating dtype").into()),
        }
    };
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, dtype] = &arguments[..] else { return Err("usage: evaluate NAME DTYPE".into()) };
    let dtype: DType = dtype.parse()?;
    let mut ufuncs = CATALOG.iter().map(|entry| entry.ufunc());
    let ufunc =
        ufuncs.find(|ufunc| ufunc.name() == name).ok_or(format!("no ufunc is named {name}"))?;

    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let values = with_element!(dtype, read(&bytes))?;
    let rows = values.reshape(&[ufunc.nin(), values.len() / ufunc.nin()])?.unstack(0)?;
    let results = ufunc.call(rows.iter().map(Operand::from)).run()?;
    with_element!(results[0].dtype(), write(&results[0]))
}

fn read<T: Element + Pod>(bytes: &[u8]) -> Result<Array> {
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err("the input ends in the middle of a value".into());
    }
    let values: Vec<T> = bytemuck::pod_collect_to_vec(bytes);
    let count = values.len();
    Ok(Array::from_vec(values, &[count])?)
}

fn write<T: Element + Pod>(result: &Array) -> Result<()> {
    let mut output = io::stdout().lock();
    writeln!(output, "{}", result.dtype())?;
    Ok(output.write_all(bytemuck::cast_slice(result.as_slice::<T>()?))?)
}
