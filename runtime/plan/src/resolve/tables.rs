//! Loops that differ only in the dtypes of their lookup tables, as those of `searchsorted` do.

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop};

use super::{Request, search};
use crate::{Casting, DType};

/// The loop for inputs of `dtypes` together with the request's tables, where the inputs alone chose
/// `selected`. One that reads the tables as they are comes before one that widens a copy of them.
///
/// It is `None` unless `selected` has such a twin, so other ufuncs choose by their inputs alone.
#[inline(never)]
pub(super) fn search_with_tables(
    definition: &'static Definition,
    dtypes: &[DType],
    selected: &Loop,
    request: &Request<'_>,
) -> Option<&'static Loop> {
    let admitted = request.filter(definition);
    let candidates =
        definition.loops.iter().filter(|one| one.outputs == selected.outputs && admitted(one));
    candidates.clone().find(|one| {
        one.inputs == selected.inputs && zip(one.params, selected.params).any(|(a, b)| a.0 != b.0)
    })?;
    [Casting::No, Casting::Safe].into_iter().find_map(|casting| {
        let takes_tables = |one: &&Loop| {
            request.tables.iter().all(|&(index, from)| casting.allows(from, one.params[index].0))
        };
        search(candidates.clone().filter(takes_tables), dtypes, request)
    })
}
