//! The rules for `#[reduction]` and `#[index]`.

use crate::ast::Function;
use crate::family::Member;
use crate::report::{Report, Site};
use crate::types::Type;
use crate::{leaves, limits};

pub fn not_callable(name: &str) -> String {
    format!("`{name}` is a reduction, which takes whole arrays, so a kernel cannot call it")
}

pub fn declaration(function: &Function, report: &mut Report) {
    for (earlier, index) in function.arguments.iter().filter(|one| one.is_index).enumerate() {
        let message = if function.reduction.is_none() {
            "only a `#[reduction]` has an `#[index]`; take an input, and pass it an `Arange`"
        } else if index.is_param {
            "an argument is an `#[index]` or a `#[param]`; remove one"
        } else if earlier > 0 {
            "a reduction has one `#[index]`; remove this"
        } else {
            continue;
        };
        report.error(&index.name, message);
    }
    if let (Some(reduce), Some(_)) = (&function.reduce, &function.reduction) {
        report.error(reduce.site, "a `#[reduction]` has no method `reduce`; remove this");
    }
}

/// The numbers of a state are operands of a job too.
pub fn state_fits(function: &Function, member: &Member) -> Option<(Site, String)> {
    function.reduction.as_ref()?;
    let (count, limit) = (leaves::count(&member.result), limits::OPERANDS);
    let others = function.arguments.iter().filter(|argument| !argument.is_param).count()
        + member.output.fields().len();
    let message = if count == 0 || matches!(member.result, Type::Table(_)) {
        format!("a state is made of numbers, so it cannot be `{}`", member.result)
    } else if count.saturating_add(others) > limit {
        format!(
            "this state has {count} numbers; with the inputs, the index and the outputs there are \
             at most {limit}"
        )
    } else {
        return None;
    };
    Some((function.result.site, message))
}
