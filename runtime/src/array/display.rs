//! Arrays as text, in NumPy's style.

use std::fmt::{self, Display, Formatter};

use super::ArrayRef;
use crate::error::Result;
use crate::layout::Layout;
use crate::{Complex, DType, Element, bf16, f16};

/// An array of more elements shows only [`EDGE`] at each end of its long axes.
const MAX_WHOLE: usize = 1000;
const EDGE: usize = 3;
/// An array of very many axes may be too large even then.
const MAX_SHOWN: usize = 1 << 16;

impl ArrayRef {
    /// Its description without its elements, for messages.
    pub(crate) fn summary(&self) -> String {
        format!(
            "an array of {} with shape {:?} and strides {:?} on {}",
            self.dtype,
            self.shape(),
            self.strides(),
            self.device()
        )
    }

    fn is_abridged(&self, len: usize) -> bool {
        self.len() > MAX_WHOLE && len > 2 * EDGE
    }

    /// The text of each element that is shown, from one read of the device.
    fn cells(&self, precision: Option<usize>) -> Result<Vec<String>> {
        let axes = self.layout.axes().flat_map(|(len, stride)| match self.is_abridged(len) {
            true => [(2, stride * (len - EDGE) as isize), (EDGE, stride)],
            false => [(len, stride), (1, 0)],
        });
        let (shape, strides) = axes.filter(|&(len, _)| len != 1).unzip();
        let shown = self.derive(Layout { shape, strides, offset: self.layout.offset });
        if shown.len() > MAX_SHOWN {
            return Ok(Vec::new());
        }
        // `Debug` keeps the point of a whole float, and gives a tiny or huge one an exponent.
        let real = |x: &dyn fmt::Debug| {
            precision.map_or_else(|| format!("{x:?}"), |digits| format!("{x:.digits$?}"))
        };
        let complex = |re: String, im: String| {
            format!("{re}{}{im}i", if im.starts_with('-') { "" } else { "+" })
        };
        match self.dtype {
            DType::Bool => texts(&shown, |x: bool| x.to_string()),
            DType::U64 => texts(&shown, |x: u64| x.to_string()),
            DType::F16 => texts(&shown, |x: f16| real(&x)),
            DType::BF16 => texts(&shown, |x: bf16| real(&x)),
            DType::F32 => texts(&shown, |x: f32| real(&x)),
            DType::F64 => texts(&shown, |x: f64| real(&x)),
            DType::C64 => texts(&shown, |z: Complex<f32>| complex(real(&z.re), real(&z.im))),
            DType::C128 => texts(&shown, |z: Complex<f64>| complex(real(&z.re), real(&z.im))),
            _ => texts(&*shown.to_device(&crate::Device::cpu())?.astype(DType::I64)?, |x: i64| {
                x.to_string()
            }),
        }
    }

    /// Writes the elements from `axis` inwards. Without a `width` they go on one line.
    fn write_axis(
        &self,
        formatter: &mut Formatter<'_>,
        cells: &mut impl Iterator<Item = String>,
        axis: usize,
        width: Option<usize>,
    ) -> fmt::Result {
        let Some(&len) = self.shape().get(axis) else {
            return write!(
                formatter,
                "{:>1$}",
                cells.next().unwrap_or_default(),
                width.unwrap_or(0)
            );
        };
        let separator = match self.ndim() - axis - 1 {
            inner @ 1.. if width.is_some() => {
                format!(",{}{}", "\n".repeat(inner), " ".repeat(axis + 1))
            }
            _ => ", ".to_owned(),
        };
        formatter.write_str("[")?;
        for index in 0..if self.is_abridged(len) { 2 * EDGE } else { len } {
            if index > 0 {
                formatter.write_str(&separator)?;
            }
            if index == EDGE && self.is_abridged(len) {
                write!(formatter, "...{separator}")?;
            }
            self.write_axis(formatter, cells, axis + 1, width)?;
        }
        formatter.write_str("]")
    }

    fn write_elements(&self, formatter: &mut Formatter<'_>, is_aligned: bool) -> fmt::Result {
        match self.cells(formatter.precision()) {
            Err(error) => write!(formatter, "<{error}>"),
            Ok(cells) if cells.is_empty() => {
                formatter.write_str(if self.is_empty() { "[]" } else { "[...]" })
            }
            Ok(cells) => {
                let width =
                    cells.iter().map(String::len).max().filter(|_| is_aligned && self.ndim() > 1);
                self.write_axis(formatter, &mut cells.into_iter(), 0, width)
            }
        }
    }
}

fn texts<T: Element>(array: &ArrayRef, text: impl Fn(T) -> String) -> Result<Vec<String>> {
    Ok(array.to_vec()?.into_iter().map(text).collect())
}

/// The elements in nested brackets, with a precision if one is given. A large array shows only its
/// edges. It waits for a device, and shows a failure in place of the elements.
impl Display for ArrayRef {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.write_elements(formatter, true)
    }
}

impl fmt::Debug for ArrayRef {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Array");
        fields.field("dtype", &self.dtype).field("shape", &self.shape());
        fields.field("strides", &self.strides()).field("device", &self.device());
        fields
            .field("values", &fmt::from_fn(|formatter| self.write_elements(formatter, false)))
            .finish()
    }
}
