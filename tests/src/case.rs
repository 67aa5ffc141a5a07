//! Calls that are checked on every target.

use std::fmt::{self, Display};

use ufuncs::{Array, DType, Scalar, Ufunc};

use crate::{Target, Value, values};

/// One call, on one-dimensional arrays of equal length.
pub struct Case {
    /// The function.
    pub ufunc: &'static Ufunc,
    /// Its inputs, on the CPU.
    pub inputs: Vec<Array>,
    /// The parameters that do not keep their default.
    pub params: Vec<(String, Scalar)>,
    /// The call's `dtype` option.
    pub dtype: Option<DType>,
}

impl Case {
    /// A call with no options.
    pub fn new(ufunc: &'static Ufunc, inputs: Vec<Array>) -> Case {
        Case { ufunc, inputs, params: Vec::new(), dtype: None }
    }

    /// Whether `UFUNC_ONLY`, a list of names with commas between, is unset or names the function.
    fn is_selected(&self) -> bool {
        let lists_it = |names: String| names.split(',').any(|name| name == self.ufunc.name());
        std::env::var("UFUNC_ONLY").map_or(true, lists_it)
    }

    /// Checks that every target is within `ulps` of `expected`, as [`Value::is_near`] defines.
    pub fn check(&self, expected: &[Array], ulps: u32, failures: &mut Failures) {
        let is_near = |_, dtype, found: Value, expected| found.is_near(expected, dtype, ulps);
        self.check_with(expected, is_near, failures);
    }

    /// Checks that on every target `accepts(row, dtype, found, expected)` holds for each result.
    pub fn check_with(
        &self,
        expected: &[Array],
        accepts: impl Fn(usize, DType, Value, Value) -> bool,
        failures: &mut Failures,
    ) {
        if !self.is_selected() {
            return;
        }
        for target in Target::all() {
            let fault = match target.run(self) {
                Ok(found) => self.first_fault(&found, expected, &accepts),
                Err(error) => Some(error.to_string()),
            };
            if let Some(fault) = fault {
                failures.add(format_args!("{self} on {target}: {fault}"));
            }
        }
    }

    fn first_fault(
        &self,
        found: &[Array],
        expected: &[Array],
        accepts: impl Fn(usize, DType, Value, Value) -> bool,
    ) -> Option<String> {
        let kinds = |arrays: &[Array]| Vec::from_iter(arrays.iter().map(|a| (a.dtype(), a.len())));
        if kinds(found) != kinds(expected) {
            return Some(format!("returns {:?}, not {:?}", kinds(found), kinds(expected)));
        }
        found.iter().zip(expected).enumerate().find_map(|(output, (found, expected))| {
            let (dtype, found, expected) = (found.dtype(), values(found), values(expected));
            let mut wrong =
                (0..found.len()).filter(|&row| !accepts(row, dtype, found[row], expected[row]));
            let row = wrong.next()?;
            let inputs: Vec<Value> = self.inputs.iter().map(|input| values(input)[row]).collect();
            Some(format!(
                "output {output} of {inputs:?} is {:?}, not {:?} (row {row}, and {} more of {})",
                found[row],
                expected[row],
                wrong.count(),
                found.len(),
            ))
        })
    }
}

impl Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.inputs.iter().map(|input| input.dtype().to_string());
        let params = self.params.iter().map(|(name, value)| format!("{name}={value}"));
        let dtype = self.dtype.map(|dtype| format!("dtype={dtype}"));
        let arguments: Vec<String> = inputs.chain(params).chain(dtype).collect();
        write!(formatter, "{}({})", self.ufunc.name(), arguments.join(", "))
    }
}

/// Collects a test's failures, so that one run shows them all. It fails the test when dropped.
#[derive(Default)]
pub struct Failures(Vec<String>);

impl Failures {
    /// Records one failure.
    pub fn add(&mut self, failure: impl Display) {
        self.0.push(failure.to_string());
    }
}

impl Drop for Failures {
    fn drop(&mut self) {
        if !self.0.is_empty() && !std::thread::panicking() {
            panic!("{} failures:\n{}", self.0.len(), self.0.join("\n"));
        }
    }
}
