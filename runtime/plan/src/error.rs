//! The one error type.

use ufunc_kernel::ParseDTypeError;

use crate::{Casting, DType, MAX_DIMS};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call, a view or a transfer was refused, or failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No loop of a ufunc takes the operands' dtypes.
    #[error("{ufunc}: {reason}")]
    #[non_exhaustive]
    NoLoop {
        /// The ufunc's name.
        ufunc: &'static str,
        /// What was given and what is supported.
        reason: String,
    },

    /// An operand needs a cast that the call's [`Casting`] forbids.
    #[error("{ufunc}: cannot cast {operand} from {from} to {to} with casting rule '{casting}'")]
    #[non_exhaustive]
    Cast {
        /// The ufunc's name.
        ufunc: &'static str,
        /// Which operand it is.
        operand: String,
        /// The dtype that the values have.
        from: DType,
        /// The dtype that they would need.
        to: DType,
        /// The rule in force.
        casting: Casting,
    },

    /// An array's elements are not of the required type.
    #[error("expected elements of {expected}, but the array holds {found}")]
    #[non_exhaustive]
    WrongDType {
        /// The dtype asked for.
        expected: DType,
        /// The array's dtype.
        found: DType,
    },

    /// A number does not fit the dtype to which it must be converted.
    #[error("{ufunc}: {value} is out of range for {dtype}, the dtype of `{argument}`")]
    #[non_exhaustive]
    OutOfRange {
        /// The ufunc's name.
        ufunc: &'static str,
        /// The name of the input or parameter.
        argument: &'static str,
        /// The number, printed.
        value: String,
        /// The dtype that it does not fit.
        dtype: DType,
    },

    /// A call has the wrong number of operands, or a missing, unknown or ill-typed argument.
    #[error("{ufunc}: {reason}")]
    #[non_exhaustive]
    Argument {
        /// The ufunc's name.
        ufunc: &'static str,
        /// What is wrong.
        reason: String,
    },

    /// The operands' shapes have no common broadcast shape.
    #[error("{}operands could not be broadcast together with shapes {shapes:?}", prefix(*.step))]
    #[non_exhaustive]
    Broadcast {
        /// The shape of each array operand.
        shapes: Vec<Vec<usize>>,
        /// In a formula, the name of the step.
        step: Option<&'static str>,
    },

    /// An output does not have the shape of the result.
    #[error("{}an output has shape {found:?}, but the result has shape {expected:?}", prefix(*.step))]
    #[non_exhaustive]
    OutputShape {
        /// The result's shape.
        expected: Vec<usize>,
        /// The output's shape.
        found: Vec<usize>,
        /// In a formula, the name of the step.
        step: Option<&'static str>,
    },

    /// A shape, a set of strides or a slice does not suit the data.
    #[error("{0}")]
    Shape(String),

    /// An array has no such axis.
    #[error("{}axis {axis} is out of bounds for an array of {ndim} dimensions", prefix(*.step))]
    #[non_exhaustive]
    Axis {
        /// The axis asked for.
        axis: isize,
        /// The array's number of dimensions.
        ndim: usize,
        /// In a formula, the name of the step.
        step: Option<&'static str>,
    },

    /// An index lies outside its axis.
    #[error("{}index {index} is out of bounds for axis {axis} with size {len}", prefix(*.step))]
    #[non_exhaustive]
    Index {
        /// The index asked for.
        index: i128,
        /// The axis that it indexes.
        axis: usize,
        /// The length of that axis.
        len: usize,
        /// In a formula, the name of the step.
        step: Option<&'static str>,
    },

    /// Indices are not integers, are more than the axes, or do not broadcast together.
    #[error("{0}")]
    Indexing(String),

    /// A method such as `reduce` is not defined for this ufunc, axes or values; nor is a function
    /// that is built on one, such as `bincount`.
    #[error("{ufunc}: {reason}")]
    #[non_exhaustive]
    Method {
        /// The ufunc's name.
        ufunc: &'static str,
        /// What is wrong.
        reason: String,
    },

    /// A shape has more than [`MAX_DIMS`] dimensions.
    #[error("{0} dimensions are more than the limit of {MAX_DIMS}")]
    TooManyDims(usize),

    /// An array's size in bytes would exceed `isize::MAX`.
    #[error("an array of shape {0:?} is too large to address")]
    TooLarge(Vec<usize>),

    /// A device could not provide memory.
    #[error("cannot allocate {bytes} bytes on {device}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the request.
        bytes: usize,
        /// The device's name.
        device: String,
    },

    /// Outputs share an element, within one or between two.
    #[error("{0}")]
    Overlap(String),

    /// A call's arrays are not all on one device.
    #[error("operands are on different devices, {0} and {1}; move one with `to_device`")]
    MixedDevices(String, String),

    /// There is no GPU to open.
    #[error("no GPU is available: wgpu found no adapter, or the `gpu` feature is off")]
    NoGpu,

    /// A GPU could not be opened, failed, or was lost.
    #[error("GPU error: {message}")]
    #[non_exhaustive]
    Device {
        /// What happened.
        message: String,
    },

    /// A strict call would have had to fall back to the CPU.
    #[error("{ufunc}: the call is strict, and {device} cannot run it: {reason}")]
    #[non_exhaustive]
    Unsupported {
        /// The ufunc's name.
        ufunc: &'static str,
        /// The device's name.
        device: String,
        /// What the device lacks.
        reason: &'static str,
    },

    /// An `assert!` in a ufunc's body failed for an element.
    #[error("{ufunc}: {text}")]
    #[non_exhaustive]
    Assertion {
        /// The ufunc's name.
        ufunc: &'static str,
        /// The assertion's text.
        text: &'static str,
    },

    /// A file could not be read or written.
    #[error("cannot {action} {}: {reason}", path.display())]
    #[non_exhaustive]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong.
        reason: String,
    },

    /// A text names no value of an option.
    #[error("{0}")]
    Parse(String),
}

impl Error {
    /// [`Error::Method`], for the catalog's functions that are built on methods.
    #[doc(hidden)]
    pub fn method(ufunc: &'static str, reason: String) -> Error {
        Error::Method { ufunc, reason }
    }
}

impl From<ParseDTypeError> for Error {
    fn from(error: ParseDTypeError) -> Error {
        Error::Parse(error.to_string())
    }
}

/// Other crates cannot construct a variant that is `#[non_exhaustive]`, so each has a function here.
macro_rules! constructors {
    ($($name:ident = $variant:ident { $($field:ident: $type:ty),+ $(; $unset:ident)? })+) => {$(
        #[cold]
        pub fn $name($($field: $type),+) -> Error {
            Error::$variant { $($field: $field.into(),)+ $($unset: None)? }
        }
    )+};
}

constructors! {
    no_loop = NoLoop { ufunc: &'static str, reason: impl Into<String> }
    cast = Cast { ufunc: &'static str, operand: impl Into<String>, from: DType, to: DType, casting: Casting }
    wrong_dtype = WrongDType { expected: DType, found: DType }
    out_of_range = OutOfRange { ufunc: &'static str, argument: &'static str, value: String, dtype: DType }
    argument = Argument { ufunc: &'static str, reason: impl Into<String> }
    broadcast = Broadcast { shapes: Vec<Vec<usize>>; step }
    output_shape = OutputShape { expected: &[usize], found: &[usize]; step }
    axis = Axis { axis: isize, ndim: usize; step }
    index = Index { index: i128, axis: usize, len: usize; step }
    out_of_memory = OutOfMemory { bytes: usize, device: impl Into<String> }
    device = Device { message: impl Into<String> }
    unsupported = Unsupported { ufunc: &'static str, device: impl Into<String>, reason: &'static str }
    file = File { action: &'static str, path: &std::path::Path, reason: impl Into<String> }
}

fn prefix(step: Option<&str>) -> String {
    step.map_or_else(String::new, |step| format!("{step}: "))
}

/// `error` as the mistake of the step called `name`, if it does not name one.
pub fn in_step(name: &'static str, mut error: Error) -> Error {
    match &mut error {
        Error::Broadcast { step, .. }
        | Error::OutputShape { step, .. }
        | Error::Axis { step, .. }
        | Error::Index { step, .. } => *step = Some(name),
        Error::Shape(reason) | Error::Overlap(reason) if !reason.starts_with(name) => {
            reason.insert_str(0, &prefix(Some(name)))
        }
        _ => {}
    }
    error
}
