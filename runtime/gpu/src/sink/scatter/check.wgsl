// Sets the one element of the presence if an index is out of range.
fn work(workgroup: u32, local: u32) {
    let first = workgroup * CHECKS * WORKGROUP_SIZE + local;
    var is_outside = false;
    for (var turn = 0u; turn < CHECKS; turn++) {
        let resolved = resolve(min(first + turn * WORKGROUP_SIZE, args.lines - 1u));
        @unroll for (var axis = 0u; axis < INDICES; axis++) {
            is_outside |= resolved[axis] >= indexed_axes()[axis].x;
        }
    }
    if is_outside { store_presence(0u, 1u); }
}
