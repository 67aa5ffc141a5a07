//! The rules for declarations. Each has a function of its own.

mod operands;
mod reduction;

pub use self::reduction::not_callable;
use crate::ast::{Function, Invocation, Role, TypeItem, TypeKind};
use crate::family::Member;
use crate::parse::name_of;
use crate::report::{Report, Site};
use crate::types::{Bindings, Scalar, Type};
use crate::{check, leaves, limits};

/// The methods of a call's builder, besides `run` and those that start so.
const CALL_OPTIONS: &[&str] =
    &["mask", "casting", "dtype", "order", "device", "after", "strict", "param", "options"];

/// Those that a reduction's has too.
const REDUCTION_OPTIONS: &[&str] = &["axis", "axes", "all_axes", "keepdims", "lazy"];

/// Checks the functions of one name.
pub fn declarations(overloads: &[&Function], source: &Invocation, report: &mut Report) {
    name_is_not_imported(overloads[0], source, report);
    name_is_not_a_type(overloads[0], report);
    for function in overloads {
        overload_agrees(overloads[0], function, report);
        reduction::declaration(function, report);
        if function.role == Role::Ufunc {
            operands_are_countable(function, report);
            defaults_have_free_names(function, report);
            rules_have_the_arity(function, report);
            reduction_is_binary(function, report);
        } else {
            helper_has_no_ufunc_options(function, report);
        }
        if function.role == Role::Local {
            local_helper_is_private(function, report);
        }
    }
}

/// Checks an instance, given those before it. Gives whether it passed.
pub fn member(
    function: &Function,
    member: &Member,
    earlier: &[Member],
    bindings: &Bindings,
    report: &mut Report,
) -> bool {
    let mut faults = Vec::new();
    if earlier
        .iter()
        .any(|other| other.arguments == member.arguments && other.output == member.output)
    {
        faults.push((
            Site::from(&function.name),
            "an earlier instance has these types; remove one".to_owned(),
        ));
    }
    if function.role == Role::Ufunc {
        faults.extend(operands::are_dtypes(function, member));
        faults.extend(operands::cores_agree(function, member, earlier));
        faults.extend(reduction::state_fits(function, member));
        faults.extend(
            params_are_countable(function, member)
                .or_else(|| params_agree(function, member, earlier)),
        );
    }
    let is_invalid = |ty: &Type| ty.contains(&|inner| *inner == Type::Invalid);
    if member.arguments.iter().chain([&member.result, &member.output]).any(is_invalid) {
        return false;
    }
    faults.iter().for_each(|(site, message)| report.error(*site, bindings.explain(message)));
    faults.is_empty()
}

fn leaf_count(function: &Function, member: &Member) -> usize {
    let pairs = function.arguments.iter().zip(&member.arguments);
    let counts = pairs.filter(|(argument, _)| argument.is_param).map(|(_, ty)| leaves::count(ty));
    counts.fold(0, usize::saturating_add)
}

fn params_are_countable(function: &Function, member: &Member) -> Option<(Site, String)> {
    let (count, limit) = (leaf_count(function, member), limits::PARAMETERS);
    let message = || {
        format!(
            "a ufunc's parameters hold at most {limit} numbers, not {count}; pass a long array as \
             a lookup table, `&[T]`"
        )
    };
    (count > limit).then(|| (Site::from(&function.name), message()))
}

/// All loops of a ufunc share one list of parameters.
fn params_agree(
    function: &Function,
    member: &Member,
    earlier: &[Member],
) -> Option<(Site, String)> {
    let first = earlier.iter().find(|first| first.compiled.is_some())?;
    let outline = |member: &Member| -> Vec<_> {
        let as_enum = |ty: &Type| matches!(ty, Type::Enum(_)).then(|| ty.clone());
        member.params(function).into_iter().map(|(name, ty)| (name, as_enum(ty))).collect()
    };
    let message =
        "the parameters of all loops need the same fields, lengths and enums; match the first";
    let agrees = leaf_count(function, first) == leaf_count(function, member)
        && outline(first) == outline(member);
    (!agrees).then(|| (Site::from(&function.name), message.into()))
}

/// Checks what a struct, enum or alias stands for. Gives whether it passed.
pub fn type_item(item: &TypeItem, ty: &Type, report: &mut Report) -> bool {
    let is_unused = |name: &&String| {
        let is_it = |inner: &Type| matches!(inner, Type::Variable(own) if own == *name);
        match ty {
            Type::Struct(_, _, fields) => !fields.iter().any(|field| field.contains(&is_it)),
            other => !other.contains(&is_it),
        }
    };
    let fault = match ty {
        Type::Table(_) => Some("a lookup table has no alias; write `&[T]` on the argument".into()),
        _ if let Some(name) = item.generics.iter().find(is_unused) => {
            Some(format!("`{name}` is never used; remove it"))
        }
        _ => check::fault_of(ty),
    };
    fault.inspect(|fault| report.error(item.site, fault)).is_none()
}

fn name_is_not_a_type(function: &Function, report: &mut Report) {
    let name = name_of(&function.name);
    if Scalar::named(&name).is_some() || name == "Complex" {
        report.error(&function.name, format!("`{name}` is a type; rename this, as in `to_{name}`"));
    }
}

fn name_is_not_imported(function: &Function, source: &Invocation, report: &mut Report) {
    if source.imports.iter().any(|import| import.name == name_of(&function.name)) {
        report.error(&function.name, "this name is also imported; rename the import with `as`");
    }
}

fn overload_agrees(first: &Function, function: &Function, report: &mut Report) {
    let params = |function: &Function| -> Vec<_> {
        let all = function.arguments.iter().enumerate().filter(|(_, argument)| argument.is_param);
        all.map(|(at, param)| {
            (
                at,
                param.name.clone(),
                param.default.is_some(),
                matches!(param.ty.kind, TypeKind::Table(_)),
            )
        })
        .collect()
    };
    let axis = |function: &Function| function.reduction.as_ref().map(|reduction| reduction.axis);
    let index = |function: &Function| function.arguments.iter().position(|one| one.is_index);
    let difference = if function.role != first.role {
        "attribute (`#[types]`, `#[helper]` or none)"
    } else if function.visibility != first.visibility {
        "visibility"
    } else if function.arguments.len() != first.arguments.len() {
        "number of arguments"
    } else if axis(function) != axis(first) {
        "`axis`, and `#[reduction]` on each"
    } else if index(function) != index(first) {
        "`#[index]`"
    } else if function.role == Role::Ufunc
        && first.reduction.is_none()
        && function.outputs != first.outputs
    {
        "number of outputs"
    } else if params(function) != params(first) {
        "parameters"
    } else {
        return;
    };
    report.error(
        &function.name,
        format!(
            "functions of one name need the same {difference}; match the first, or rename this"
        ),
    );
}

fn input_count(function: &Function) -> usize {
    function.arguments.iter().filter(|argument| argument.is_input()).count()
}

fn operands_are_countable(function: &Function, report: &mut Report) {
    let limit = limits::OPERANDS;
    if input_count(function) == 0 {
        report.error(
            &function.name,
            "a ufunc needs an input; add an argument that is not a `#[param]`",
        );
    } else if input_count(function) + function.outputs > limit {
        report.error(
            &function.name,
            format!("a ufunc has at most {limit} inputs and outputs; split this one"),
        );
    } else if function.arguments.len() - input_count(function) > limit {
        report.error(
            &function.name,
            format!("a ufunc has at most {limit} parameters; use a lookup table"),
        );
    }
}

/// Whether the builder of `function` has, or may get, a method of this name.
pub fn is_call_option(function: &Function, name: &str) -> bool {
    name.starts_with("run")
        || CALL_OPTIONS.contains(&name)
        || function.reduction.is_some() && REDUCTION_OPTIONS.contains(&name)
}

fn defaults_have_free_names(function: &Function, report: &mut Report) {
    for param in function.arguments.iter().filter(|argument| argument.default.is_some()) {
        let name = name_of(&param.name);
        if is_call_option(function, &name) {
            let message = format!(
                "`{name}` is reserved for call options; rename this parameter or drop its default"
            );
            report.error(&param.name, message);
        }
    }
}

fn rules_have_the_arity(function: &Function, report: &mut Report) {
    let inputs = input_count(function);
    for rule in function.rules.iter().filter(|rule| rule.inputs.len() != inputs) {
        report.error(
            rule.site,
            format!("write one type or group per input; this ufunc has {inputs}"),
        );
    }
}

fn reduction_is_binary(function: &Function, report: &mut Report) {
    if let Some(reduce) = &function.reduce
        && (input_count(function), function.outputs) != (2, 1)
    {
        report
            .error(reduce.site, "only a ufunc with two inputs and one output reduces; remove this");
    }
}

fn helper_has_no_ufunc_options(function: &Function, report: &mut Report) {
    let params = function
        .arguments
        .iter()
        .filter(|argument| argument.is_param)
        .map(|param| Site::from(&param.name));
    let attributes = function
        .rules
        .iter()
        .map(|rule| rule.site)
        .chain(function.reduce.as_ref().map(|reduce| reduce.site))
        .chain(function.reduction.as_ref().map(|reduction| reduction.site));
    for site in params.chain(attributes) {
        report.error(
            site,
            "only a ufunc has parameters, rules and reductions; give this function `#[types]`",
        );
    }
}

fn local_helper_is_private(function: &Function, report: &mut Report) {
    if function.visibility != syn::Visibility::Inherited {
        let message =
            "add `#[types(…)]` to make this a ufunc, or `#[helper(…)]` to export it as a helper";
        report.error(&function.name, message);
    }
}
