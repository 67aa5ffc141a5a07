// It has no branch, so the loads of several calls can overlap.
fn locate(line: u32, position: u32) -> u32 {
    let resolved = resolve(line);
    var index = target_index(coordinates(0u, position));
    var is_here = true;
    @unroll for (var axis = 0u; axis < INDICES; axis++) {
        let window = indexed_axes()[axis];
        let at = resolved[axis] - window.y;
        is_here &= at < window.z;
        // The target of a complex addition is seen as real parts.
        index += at * (window.w << BY_PARTS);
    }
    return select(NOWHERE, index, is_here);
}
