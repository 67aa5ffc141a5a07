// Multiplying by 2^32 over the golden ratio spreads any regular pattern of indices evenly.
fn owner_of(index: u32) -> u32 { return (((index * 0x9e3779b9u) >> 16u) * args.owners) >> 16u; }

fn work(workgroup: u32, local: u32) {
    let number = workgroup * WORKGROUP_SIZE + local;
    let owner = number / args.positions;
    let position = number - owner * args.positions;
    if owner >= args.owners { return; }
    for (var first = 0u; first < args.lines; first += LOADS) {
        // An update would hold up the next load, so these are all looked at before any is applied.
        var owned = 0u;
        for (var ahead = 0u; ahead < LOADS; ahead++) {
            let index = locate(min(first + ahead, args.lines - 1u), position);
            let is_real = (first + ahead < args.lines) & (index != NOWHERE);
            owned |= u32(is_real & (owner_of(index) == owner)) << ahead;
        }
        for (; owned != 0u; owned &= owned - 1u) {
            let line = first + firstTrailingBit(owned);
            let index = locate(line, position);
            store_target(index, updated(load_target(index), value_at(line, position)));
        }
    }
}
