//! Joining the WGSL fragments that `ufunc!` emits.

use ufunc_kernel::table::Fragment;

/// Appends `fragment` and all that it calls to `text`, unless they are among the `linked` already,
/// and returns the name of its function.
pub(crate) fn link(
    fragment: &'static Fragment,
    linked: &mut Vec<&'static Fragment>,
    text: &mut String,
) -> String {
    let name = |index: usize| format!("fn{index}_{}", fragment.name);
    if let Some(index) = linked.iter().position(|&seen| std::ptr::eq(seen, fragment)) {
        return name(index);
    }
    let mut names = vec![name(linked.len())];
    linked.push(fragment);
    names.extend(fragment.callees.iter().map(|callee| link(callee, linked, text)));
    // Placeholders are the odd pieces between dollar signs.
    for (position, piece) in fragment.source.split('$').enumerate() {
        let placeholder = piece.parse().ok().filter(|_| position % 2 == 1);
        *text += placeholder.and_then(|index: usize| names.get(index)).map_or(piece, |name| name);
    }
    text.push('\n');
    names.swap_remove(0)
}
