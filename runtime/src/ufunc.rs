//! A ufunc as a value: its description, and calls whose operands are known only at run time.

use std::fmt;

use ufunc_kernel::link::Linker;
use ufunc_kernel::table::{Definition, Loop, Reduction};

use crate::error::{self, Error, Result};
use crate::resolve::{self, InputType, Request, SpecialCase};
use crate::{Call, DType, Operand, Scalar};

/// One ufunc. `ufunc!` makes one for each definition, as the constant `name::UFUNC`.
pub struct Ufunc {
    pub(crate) definition: &'static Definition,
    pub(crate) special_cases: &'static [SpecialCase],
    pub(crate) reduction: Option<&'static Reduction>,
}

impl Ufunc {
    #[doc(hidden)]
    pub const fn new(definition: &'static Definition) -> Ufunc {
        definition.check();
        Ufunc { definition, special_cases: &[], reduction: None }
    }

    #[doc(hidden)]
    pub const fn reducing(definition: &'static Definition, reduction: &'static Reduction) -> Ufunc {
        reduction.check(definition);
        Ufunc { definition, special_cases: &[], reduction: Some(reduction) }
    }

    #[doc(hidden)]
    pub const fn reduction(&self) -> Option<&'static Reduction> {
        self.reduction
    }

    #[doc(hidden)]
    pub const fn with_special_cases(&self, special_cases: &'static [SpecialCase]) -> Ufunc {
        let mut cases = special_cases;
        while let [case, rest @ ..] = cases {
            case.replacement.check();
            cases = rest;
        }
        Ufunc { special_cases, ..*self }
    }

    #[doc(hidden)]
    pub const fn special_cases(&self) -> &'static [SpecialCase] {
        self.special_cases
    }

    #[doc(hidden)]
    pub const fn definition(&self) -> &'static Definition {
        self.definition
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.definition.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.definition.docs
    }

    /// The number of inputs, not counting parameters.
    pub fn nin(&self) -> usize {
        self.definition.inputs.len()
    }

    /// The number of outputs.
    pub fn nout(&self) -> usize {
        self.definition.outputs
    }

    /// Whether it is a `#[reduction]`, whose calls take [`axes`](Call::axes).
    #[inline]
    pub fn is_reduction(&self) -> bool {
        self.reduction.is_some()
    }

    /// The core shape of each input and then of each output. That of a number is empty.
    pub fn core_shapes(&self) -> &'static [&'static [usize]] {
        self.definition.cores
    }

    /// The names of the inputs.
    pub fn input_names(&self) -> &'static [&'static str] {
        self.definition.inputs
    }

    /// The `#[param]` arguments, in the order written. A struct, array or tuple appears as the
    /// numbers and enums inside it.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Parameter> + use<> {
        let definition = self.definition;
        definition.params.iter().enumerate().map(|(index, param)| Parameter {
            name: param.name,
            argument: param.name.split(['.', '[']).next().unwrap_or(param.name),
            is_table: param.is_table,
            variants: param.variants,
            has_default: definition.loops.iter().all(|one| one.params[index].1.is_some()),
        })
    }

    /// Whether reductions may combine elements in any order, and so over several axes.
    pub fn is_reorderable(&self) -> bool {
        self.definition.reorderable
    }

    /// Every combination of dtypes that has a loop, in search order.
    pub fn loops(&self) -> impl ExactSizeIterator<Item = Signature> + Clone + use<> {
        self.definition.loops.iter().map(Signature)
    }

    /// The first loop whose inputs are exactly `inputs`.
    pub fn exact_loop(&self, inputs: &[DType]) -> Option<Signature> {
        self.loops().find(|signature| signature.inputs() == inputs)
    }

    /// The dtypes that input `index` has in any loop; none, if there is no such input.
    pub fn input_dtypes(&self, index: usize) -> Vec<DType> {
        resolve::accepted_dtypes(self.definition, index)
    }

    /// The loop that a plain call on arrays of `inputs` runs. [`Call::resolve`] also takes weak
    /// scalars and options into account.
    pub fn resolve(&self, inputs: &[DType]) -> Result<Signature> {
        self.expect_count("inputs", self.nin(), inputs.len())?;
        let mut inputs: Vec<_> = inputs.iter().copied().map(InputType::Strong).collect();
        resolve::resolve(self.definition, &mut inputs, &Request::default()).map(Signature)
    }

    /// Starts a call. Mistakes, such as the wrong number of inputs, are reported when it runs.
    #[inline]
    pub fn call<'a>(&'static self, inputs: impl IntoIterator<Item = Operand<'a>>) -> Call<'a> {
        Call::new(self, inputs)
    }

    #[inline]
    pub(crate) fn expect_count(&self, what: &str, expected: usize, found: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(self.misuse(format!("the number of {what} must be {expected}, not {found}")))
    }

    pub(crate) fn misuse(&self, reason: String) -> Error {
        error::argument(self.name(), reason)
    }
}

impl fmt::Debug for Ufunc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ufunc({})", self.name())
    }
}

/// A `#[param]` argument of a ufunc, or one number or enum inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, with the path inside a struct, array or tuple: `gas.model`, `rows[0].1`.
    pub name: &'static str,
    /// The name of the whole argument: `gas`, `rows`.
    pub argument: &'static str,
    /// For an enum, each variant's name and the number that selects it. Otherwise empty.
    pub variants: &'static [(&'static str, i32)],
    /// Whether it is a lookup table rather than one number.
    pub is_table: bool,
    /// Whether a call may leave it out.
    pub has_default: bool,
}

/// One loop of a ufunc. It prints as `(float32, int32) -> float32`.
#[derive(Clone, Copy)]
pub struct Signature(pub(crate) &'static Loop);

impl Signature {
    /// The dtype of each input.
    pub fn inputs(&self) -> &'static [DType] {
        self.0.inputs
    }

    /// The dtype of each output.
    pub fn outputs(&self) -> &'static [DType] {
        self.0.outputs
    }

    /// The loop's scalar function in WGSL, after all that it calls. Its arithmetic is calls such as
    /// `add_f32`, which each device defines for its driver. For a reduction, it is the body.
    pub fn wgsl(&self) -> String {
        let mut linker = Linker::default();
        linker.import(self.0.code.fragment());
        linker.text().to_owned()
    }

    /// The result of [`reduce`](Ufunc::reduce) on no elements, as a strong scalar of the output's dtype.
    pub fn identity(&self) -> Option<Scalar> {
        let dtype = Some(self.0.outputs[0]);
        self.0.identity.map(|constant| Scalar::new(constant.into(), dtype))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&resolve::describe(self.0))
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The dtypes of the results of a plain call on arrays of `inputs`.
pub fn result_dtypes(ufunc: &Ufunc, inputs: &[DType]) -> Option<&'static [DType]> {
    resolve::default_loop(ufunc.definition, inputs).map(|selected| selected.outputs)
}
