fn work(workgroup: u32, local: u32) {
    let first = workgroup * SHARE * WORKGROUP_SIZE + local;
    var largest = 0u;
    for (var turn = 0u; turn < SHARE; turn++) {
        let position = min(first + turn * WORKGROUP_SIZE, args.positions - 1u);
        largest = max(largest, resolve_index0(position));
    }
    if largest >= args.index0_len { store_verdict(verdict_outer(0u), 1u); }
}
