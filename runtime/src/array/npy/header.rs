//! The header of a `.npy` file: a signature, a version, a length and a Python dict.

use std::io::Read;

use ndarray_npy::npy::header::Header;

use super::Fault;

/// The longest header that is parsed. NumPy has the same limit.
const MAX_HEADER: usize = 10_000;

const SIGNATURE: &[u8] = b"\x93NUMPY";

/// Reads the header, and leaves `file` at the start of the data.
///
/// The parser allocates whatever length a header claims and recurses on its brackets, so both are
/// checked first.
pub(super) fn read(file: &mut impl Read) -> Result<Header, Fault> {
    const TRUNCATED: &str = "it is truncated inside its header";
    let mut next = |count: usize| {
        let mut bytes = Vec::new();
        file.by_ref().take(count as u64).read_to_end(&mut bytes).map(|_| bytes)
    };
    let start = next(SIGNATURE.len() + 2)?;
    let width = match start.strip_prefix(SIGNATURE) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => {
            return Err(
                format!("its format version is {major}.{minor}, not 1.0, 2.0 or 3.0").into()
            );
        }
        Some(_) => return Err(TRUNCATED.into()),
        None if start.starts_with(b"PK") => {
            return Err("it is a .npz or other zip archive; extract a .npy file from it".into());
        }
        None => {
            return Err("it is not a .npy file: it does not start with NumPy's signature".into());
        }
    };
    let mut exactly = |count: usize| -> Result<_, Fault> {
        Ok(Some(next(count)?).filter(|bytes| bytes.len() == count).ok_or(TRUNCATED)?)
    };
    let length = exactly(width)?.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte));
    if length > MAX_HEADER {
        return Err(
            format!("its header claims {length} bytes, and the limit is {MAX_HEADER}").into()
        );
    }
    let text = on_one_line(&exactly(length)?);
    if text.contains(&b'[') || text.iter().filter(|byte| b"({".contains(byte)).count() > 2 {
        return Err(
            "its dtype is structured or has a unit, which is not supported; save plain numbers"
                .into(),
        );
    }
    let header = [SIGNATURE, &[3, 0], &(text.len() as u32).to_le_bytes(), &text].concat();
    Ok(Header::from_reader(&mut &header[..])?)
}

/// The dict as one line of Python 3, which is all that the parser takes. NumPy also takes line
/// breaks, comments, and Python 2's `2L` and `u'text'`. Strings are left as they are.
fn on_one_line(text: &[u8]) -> Vec<u8> {
    let mut line = Vec::new();
    let mut bytes = text.trim_ascii_start().iter().copied().peekable();
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\'' | b'"' if quote.is_none_or(|open| open == byte) => {
                quote = quote.xor(Some(byte));
                line.push(byte);
            }
            _ if quote.is_some() => line.push(byte),
            b'\n' | b'\r' => line.push(b' '),
            b'#' => while bytes.next_if(|next| !b"\n\r".contains(next)).is_some() {},
            b'L' if line.last().is_some_and(u8::is_ascii_digit) => line.push(b' '),
            b'u' | b'U' if matches!(bytes.peek(), Some(b'\'' | b'"')) => line.push(b' '),
            _ => line.push(byte),
        }
    }
    line.push(b'\n');
    line
}
