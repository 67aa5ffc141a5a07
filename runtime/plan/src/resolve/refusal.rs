//! Saying why no loop was found.

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop};

use super::Request;
use crate::{Casting, DType, Error};

#[cold]
pub(super) fn no_loop(
    definition: &'static Definition,
    dtypes: &[DType],
    request: &Request<'_>,
) -> Error {
    let reason = unsupported_argument(definition, dtypes).unwrap_or_else(|| {
        let arguments =
            zip(definition.inputs, dtypes).map(|(name, dtype)| format!("`{name}`: {dtype}"));
        let (arguments, loops) = (list(arguments), list(definition.loops.iter().map(describe)));
        let pinned = request.signature.iter().map(|dtype| dtype.map_or("any", DType::name));
        let wanted = match request.dtype {
            _ if request.is_empty() => String::new(),
            Some(dtype) => format!(" with dtype {dtype}"),
            None => format!(" with signature ({})", list(pinned)),
        };
        format!("no loop takes ({arguments}){wanted}; the supported combinations are {loops}")
    });
    Error::NoLoop { ufunc: definition.name, reason }
}

/// The dtypes that some loop has for input `index`, in the order of [`DType::ALL`].
pub fn accepted_dtypes(definition: &Definition, index: usize) -> Vec<DType> {
    let has =
        |dtype: &DType| definition.loops.iter().any(|one| one.inputs.get(index) == Some(dtype));
    DType::ALL.iter().copied().filter(has).collect()
}

fn unsupported_argument(definition: &'static Definition, dtypes: &[DType]) -> Option<String> {
    zip(definition.inputs, dtypes).enumerate().find_map(|(index, (name, &dtype))| {
        let accepted = accepted_dtypes(definition, index);
        // With one input, a rule that rejects it is about that argument alone.
        let is_supported = match dtypes {
            [_] => super::default_loop(definition, dtypes).is_some(),
            _ => accepted.iter().any(|&to| Casting::Safe.allows(dtype, to)),
        };
        let accepted = list(accepted);
        (!is_supported).then(|| {
            format!("argument `{name}` has dtype {dtype}, but the supported dtypes are {accepted}")
        })
    })
}

/// A loop's dtypes, as in `(float32, int32) -> float32`.
pub fn describe(one: &Loop) -> String {
    match one.outputs {
        [output] => format!("({}) -> {output}", list(one.inputs)),
        outputs => format!("({}) -> ({})", list(one.inputs), list(outputs)),
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
