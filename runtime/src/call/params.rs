//! Parameters: kept as given until the loop is known, then converted for it.

use smallvec::SmallVec;
use ufunc_kernel::table::Loop;
use ufunc_plan::job::{Param, Params};

use crate::casting::{Kind, component_size};
use crate::error::{self, Result};
use crate::methods::indices;
use crate::operand::Given;
use crate::overlap::Extent;
use crate::scalar::{Number, Value};
use crate::slots::Slots;
use crate::{ArrayRef, Casting, DType, Operand, Ufunc, cast};

/// Kernels index tables with 32 bits, and count two scalars for a complex element.
const MAX_TABLE_LEN: usize = i32::MAX as usize;

/// A Rust value that parameter `AT` of the ufunc `Definition` takes as a struct, enum, array or tuple.
#[diagnostic::on_unimplemented(
    message = "this parameter does not take a `{Self}`",
    label = "no loop of the ufunc gives the parameter this type"
)]
pub trait Group<Definition, const AT: usize> {
    /// Sets each number inside it.
    fn set(self, call: &mut crate::Call<'_>);
}

/// The parameters that a caller has set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments<'a> {
    by_index: SmallVec<[Argument<'a>; 4]>,
    /// The first name given that is no parameter's.
    unknown: Option<Box<str>>,
}

#[derive(Clone, Debug)]
enum Argument<'a> {
    Unset,
    Number(Number),
    /// Boxed, since every call moves this type and few have tables.
    Other(Box<Operand<'a>>),
}

impl<'a> Arguments<'a> {
    #[inline]
    pub fn set(&mut self, index: usize, value: Operand<'a>) {
        while self.by_index.len() <= index {
            self.by_index.push(Argument::Unset);
        }
        self.by_index[index] = match value.0 {
            Given::Scalar(scalar) => Argument::Number(scalar.number),
            _ => Argument::Other(Box::new(value)),
        };
    }

    pub fn set_named(&mut self, ufunc: &Ufunc, name: &str, value: Operand<'a>) {
        match ufunc.params().position(|param| param.name == name) {
            Some(index) => self.set(index, value),
            None => _ = self.unknown.get_or_insert_with(|| name.into()),
        }
    }

    /// The arrays among the arguments, each with its parameter's index.
    #[inline]
    pub fn tables(&self) -> impl Iterator<Item = (usize, &ArrayRef)> {
        self.by_index.iter().enumerate().filter_map(|(index, argument)| match argument {
            Argument::Other(operand) => Some((index, operand.array()?)),
            _ => None,
        })
    }

    /// The numbers alone, and apart from them the other arguments, each with its parameter's index.
    pub fn split<'n>(&self) -> (Arguments<'n>, Vec<(usize, Operand<'a>)>) {
        let (mut by_index, mut others) = (SmallVec::new(), Vec::new());
        for (index, argument) in self.by_index.iter().enumerate() {
            by_index.push(if let Argument::Number(number) = argument {
                Argument::Number(*number)
            } else {
                Argument::Unset
            });
            if let Argument::Other(operand) = argument {
                others.push((index, (**operand).clone()));
            }
        }
        (Arguments { by_index, unknown: self.unknown.clone() }, others)
    }

    #[inline]
    pub fn has_formula(&self) -> bool {
        self.by_index
            .iter()
            .any(|argument| matches!(argument, Argument::Other(operand) if operand.is_formula()))
    }

    /// The arguments that are not numbers.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand<'a>> {
        self.by_index.iter_mut().filter_map(|argument| {
            if let Argument::Other(operand) = argument { Some(&mut **operand) } else { None }
        })
    }

    /// The dtypes of [`Self::tables`], for loop search.
    #[inline]
    pub fn table_dtypes(&self) -> SmallVec<[(usize, DType); 4]> {
        let mut dtypes = SmallVec::new();
        self.tables().for_each(|(index, table)| dtypes.push((index, table.dtype)));
        dtypes
    }

    /// Checks every parameter and appends it to `params`. Tables are not usable until
    /// [`Self::stage_tables`] has seen them.
    #[inline]
    pub fn convert(&self, ufunc: &Ufunc, selected: &Loop, params: &mut Params) -> Result<()> {
        if let Some(name) = &self.unknown {
            let names = Vec::from_iter(ufunc.params().map(|param| param.name));
            return Err(
                ufunc.misuse(format!("no parameter is called `{name}`; there are {names:?}"))
            );
        }
        for index in 0..selected.params.len() {
            params.push(self.convert_one(ufunc, selected, index)?);
        }
        Ok(())
    }

    fn convert_one(&self, ufunc: &Ufunc, selected: &Loop, index: usize) -> Result<Param> {
        let (param, (dtype, default)) = (&ufunc.definition.params[index], selected.params[index]);
        let refusal = |problem: &str| ufunc.misuse(format!("parameter `{}` {problem}", param.name));
        let converted = |number: Number| {
            in_range(number, dtype.held()).ok_or_else(|| {
                error::out_of_range(ufunc.name(), param.name, number.to_string(), dtype)
            })
        };
        match (self.by_index.get(index).unwrap_or(&Argument::Unset), default) {
            (Argument::Unset, None) => Err(refusal("has no default, and was not given")),
            (Argument::Unset, Some(default)) => {
                Ok(Param::Number(Number::from(default).to_held(dtype.held())))
            }
            (Argument::Number(number), _) if !param.is_table => {
                let is_it = |&(_, value): &(&str, i32)| *number == Number::Int(value.into());
                if !param.variants.is_empty() && !param.variants.iter().any(is_it) {
                    let known =
                        param.variants.iter().map(|(name, value)| format!("{value} ({name})"));
                    let known = Vec::from_iter(known).join(", ");
                    return Err(refusal(&format!("is an enum, and takes {known}, not {number}")));
                }
                if number.kind() > Kind::of(dtype) {
                    return Err(refusal(&format!(
                        "has dtype {dtype} here, which cannot hold {number}"
                    )));
                }
                converted(*number).map(Param::Number)
            }
            (Argument::Other(_), _) if !param.is_table => Err(refusal("must be one number")),
            _ => match self.tables().find(|&(position, _)| position == index) {
                None => Err(refusal("is a lookup table, and must be an array")),
                Some((_, table)) if table.ndim() != 1 || table.len() > MAX_TABLE_LEN => {
                    let shape = table.shape();
                    Err(refusal(&format!(
                        "must have one axis, shorter than 2^31, not shape {shape:?}"
                    )))
                }
                Some((_, table)) if !Casting::SameKind.allows(table.dtype, dtype) => {
                    let operand = format!("table `{}`", param.name);
                    Err(error::cast(ufunc.name(), operand, table.dtype, dtype, Casting::SameKind))
                }
                Some((_, table)) => {
                    if Kind::of(dtype) == Kind::Int && !Casting::Safe.allows(table.dtype, dtype) {
                        indices::read(table, |entry| converted(Number::Int(entry)).map(drop))?;
                    }
                    Ok(Param::Table { slot: 0, offset: 0, len: 0 })
                }
            },
        }
    }

    /// Points `params` at the tables, or at copies of those that are strided, are not of the loop's
    /// held type, or overlap one of `outputs`.
    #[inline]
    pub fn stage_tables(
        &self,
        selected: &Loop,
        outputs: &[Extent<'_>],
        strict: bool,
        slots: &mut Slots,
        params: &mut Params,
    ) -> Result<()> {
        for (index, table) in self.tables() {
            let held = selected.params[index].0.held();
            // Reading a `bool` needs 0 or 1, which only a copy guarantees.
            let is_ready = table.dtype == held && held != DType::Bool && table.is_contiguous();
            params[index] =
                if is_ready && !outputs.iter().any(|output| output.may_overlap(&table.extent())) {
                    slots.table(table)
                } else {
                    let copy = slots.keep(cast::row_major_copy(table, held, strict)?);
                    slots.table(&copy)
                };
        }
        Ok(())
    }
}

/// `number` as a `held`, unless it would wrap or overflow.
fn in_range(number: Number, held: DType) -> Option<Value> {
    let is_single = Kind::of(held) >= Kind::Float && component_size(held) == size_of::<f32>();
    let overflows = |part: f64| is_single && part.is_finite() && (part as f32).is_infinite();
    let (re, im) = number.parts();
    (number.fits(held) && !overflows(re) && !overflows(im)).then(|| number.to_held(held))
}
