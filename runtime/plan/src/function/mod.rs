//! A function as a value: one loop of a ufunc, or a composition of loops.

mod compose;
mod shader;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ufunc_kernel::table::{Definition, Fragment, Loop, Profile, Status};
use ufunc_kernel::{cast, operators};

pub use self::compose::{Composer, Composition, Origin, Step, Wire};
pub use self::shader::Emulation;
use crate::{DType, Error};

/// A map from one element of each input, and some parameters, to one element of each output.
///
/// Like a kernel, it takes and returns held types. Clones share it, and two that have the same content
/// are equal, wherever they were made.
#[derive(Clone)]
pub enum Function {
    Loop(&'static Definition, &'static Loop),
    Composed(Arc<Composition>),
}

/// A parameter's dtype, or that of its elements if it is a lookup table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParamType {
    pub dtype: DType,
    pub is_table: bool,
}

impl Function {
    /// The conversion from `from` to `to`.
    #[inline]
    pub fn cast(from: DType, to: DType) -> Function {
        Function::Loop(cast::DEFINITION, cast::between(from, to))
    }

    /// The function that returns its input.
    #[inline]
    pub fn identity(dtype: DType) -> Function {
        Function::cast(dtype, dtype)
    }

    /// Whether this is [`Function::identity`], which a device need not call. It would turn a `bool` of
    /// any other byte into 1.
    #[inline]
    pub fn is_identity(&self) -> bool {
        let Function::Loop(_, selected) = self else { return false };
        std::ptr::eq(*selected, cast::between(selected.inputs[0], selected.inputs[0]))
    }

    /// Whether it has the code of `a + b`, whoever defined it.
    pub fn is_addition(&self) -> bool {
        self.is_loop_of(operators::add::DEFINITION)
    }

    /// Whether it has the code of `a * b`, whoever defined it.
    pub fn is_multiplication(&self) -> bool {
        self.is_loop_of(operators::multiply::DEFINITION)
    }

    fn is_loop_of(&self, definition: &'static Definition) -> bool {
        let same = definition.loops.iter().find(|one| one.inputs == self.inputs());
        same.is_some_and(|same| Function::Loop(definition, same) == *self)
    }

    #[inline]
    pub fn inputs(&self) -> &[DType] {
        match self {
            Function::Loop(_, selected) => selected.inputs,
            Function::Composed(composition) => &composition.inputs,
        }
    }

    #[inline]
    pub fn outputs(&self) -> &[DType] {
        match self {
            Function::Loop(_, selected) => selected.outputs,
            Function::Composed(composition) => &composition.outputs,
        }
    }

    /// The core shape of an element of `operand`, which counts the inputs and then the outputs.
    #[inline]
    pub fn core(&self, operand: usize) -> &'static [usize] {
        match self {
            Function::Loop(definition, _) => definition.cores[operand],
            Function::Composed(composition) => composition.cores[operand],
        }
    }

    #[inline]
    pub fn params(&self) -> impl ExactSizeIterator<Item = ParamType> + Clone {
        let count = match self {
            Function::Loop(_, selected) => selected.params.len(),
            Function::Composed(composition) => composition.params.len(),
        };
        (0..count).map(move |index| self.param(index))
    }

    #[inline]
    pub fn param(&self, index: usize) -> ParamType {
        match self {
            Function::Loop(definition, selected) => ParamType {
                dtype: selected.params[index].0,
                is_table: definition.params[index].is_table,
            },
            Function::Composed(composition) => composition.params[index],
        }
    }

    /// What one element costs.
    #[inline]
    pub fn profile(&self) -> Profile {
        match self {
            Function::Loop(_, selected) => selected.code.profile(),
            Function::Composed(composition) => composition.profile,
        }
    }

    /// A hash of the content, long enough to stand for it. Caches are keyed by it, so that they keep no
    /// function alive.
    #[inline]
    pub fn id(&self) -> u128 {
        match self {
            Function::Loop(_, selected) => {
                // Loops of equal held types share their code.
                let params = selected.params.iter().map(|(dtype, _)| dtype);
                let dtypes = selected.inputs.iter().chain(selected.outputs).chain(params);
                dtypes.fold(selected.code.fragment().id, |id, &dtype| mix(id, dtype as u128))
            }
            Function::Composed(composition) => composition.id,
        }
    }

    /// The loops that it runs, in order.
    pub fn loops(&self) -> impl Iterator<Item = (&'static Definition, &'static Loop)> {
        let (only, steps) = match self {
            &Function::Loop(definition, selected) => (Some((definition, selected)), &[][..]),
            Function::Composed(composition) => (None, &*composition.steps),
        };
        only.into_iter().chain(steps.iter().map(|step| (step.definition, step.selected)))
    }

    /// The error that `status` stands for, if it is that of an assertion in this function.
    pub fn assertion(&self, status: Status) -> Option<Error> {
        fn text_in(fragment: &Fragment, status: Status) -> Option<&'static str> {
            let own = fragment.assertions.iter().find(|(code, _)| *code == status.0);
            let of_callees = || fragment.callees.iter().find_map(|callee| text_in(callee, status));
            own.map(|&(_, text)| text).or_else(of_callees)
        }
        self.loops().find_map(|(definition, selected)| {
            let text = text_in(selected.code.fragment(), status)?;
            Some(Error::Assertion { ufunc: definition.name, text })
        })
    }
}

/// Adds `part` to a running hash. Each step is a bijection of the hash, and of the part.
#[inline]
fn mix(hash: u128, part: u128) -> u128 {
    /// 2^128 over the golden ratio, made odd.
    const SPREAD: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835;
    let product = (hash ^ part).wrapping_add(1).wrapping_mul(SPREAD);
    product ^ product >> 64
}

impl PartialEq for Function {
    #[inline]
    fn eq(&self, other: &Function) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Function {}

impl Hash for Function {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.loops().map(|(definition, _)| definition.name)).finish()
    }
}
