//! The rules for the types of a ufunc's arguments and outputs.

use crate::ast::{Argument, Function};
use crate::family::Member;
use crate::report::Site;
use crate::types::{Scalar, Type};
use crate::{leaves, limits};

pub fn are_dtypes(function: &Function, member: &Member) -> Vec<(Site, String)> {
    let arguments = function.arguments.iter().zip(&member.arguments);
    let faults = arguments.filter_map(|(one, ty)| Some((one.ty.site, argument_fault(one, ty)?)));
    let finish = function.reduction.as_ref().and_then(|reduction| reduction.finish.as_ref());
    let site = finish.map_or(function.result.site, Site::from);
    faults.chain(output_fault(function, &member.output).map(|fault| (site, fault))).collect()
}

fn argument_fault(argument: &Argument, ty: &Type) -> Option<String> {
    Some(match ty.element() {
        _ if argument.is_index => match ty.scalar().is_some_and(Scalar::is_integer) {
            true => return None,
            false => format!("an index is an integer, such as `u32` or `i64`, not `{ty}`"),
        },
        Type::Table(_) if !argument.is_param => {
            "a lookup table is a parameter; write `#[param]` before it".into()
        }
        Type::Table(_) if argument.default.is_some() => {
            "a lookup table has no default; remove it".into()
        }
        Type::Table(_) => return None,
        _ if ty.is_group() && argument.is_param => match ty.contains(&|inner| *inner == Type::UNIT)
        {
            true => "a parameter cannot hold `()`; remove that part".into(),
            false => return None,
        },
        element @ (Type::Struct(..) | Type::Enum(_)) => format!(
            "`{element}` is not a dtype; write `#[param]` before it, or take one number per argument"
        ),
        dtype if dtype.is_dtype() => return core_fault(ty),
        other => format!(
            "`{other}` is not a dtype; take one number or `bool` per argument, and `u32` for `usize`"
        ),
    })
}

fn output_fault(function: &Function, output: &Type) -> Option<String> {
    let outputs = output.fields();
    if outputs.is_empty() || !outputs.iter().all(|one| one.element().is_dtype()) {
        let is_state = function.reduction.as_ref().is_some_and(|one| one.finish.is_none());
        let advice =
            if is_state { "; add a `finish` that turns this state into those" } else { "" };
        Some(format!(
            "a ufunc returns a dtype, an array of one, or a flat tuple of those, not `{output}`{advice}"
        ))
    } else if function.reduction.is_none() && outputs.len() != function.outputs {
        Some("write this tuple out, to show the outputs".into())
    } else {
        outputs.iter().find_map(core_fault)
    }
}

fn core_fault(ty: &Type) -> Option<String> {
    let (len, limit) = (leaves::count(ty), limits::CORE);
    (len > limit).then(|| {
        format!(
            "an input or output holds at most {limit} numbers, not {len}; reduce along a long axis, \
             or pass a lookup table"
        )
    })
}

/// The core shape of each input and then of each output.
fn cores(function: &Function, member: &Member) -> Vec<Vec<usize>> {
    let arguments = function.arguments.iter().zip(&member.arguments);
    let inputs = arguments.filter(|(argument, _)| argument.is_input()).map(|(_, ty)| ty);
    inputs.chain(member.output.fields()).map(Type::core).collect()
}

/// All loops of a ufunc have one signature of core shapes, and methods need one without any.
pub fn cores_agree(
    function: &Function,
    member: &Member,
    earlier: &[Member],
) -> Option<(Site, String)> {
    let own = cores(function, member);
    if let Some(reduce) = &function.reduce
        && own.iter().any(|core| !core.is_empty())
    {
        return Some((reduce.site, "`reduce` takes no arrays; write a `#[reduction]`".into()));
    }
    let first = earlier.iter().find(|first| first.compiled.is_some())?;
    let is_comparable =
        function.reduction.is_some() || first.output.fields().len() == function.outputs;
    let message =
        "all loops need the same outputs, and arrays of the same lengths; match the first";
    (is_comparable && cores(function, first) != own)
        .then(|| (Site::from(&function.name), message.into()))
}
