// Multiplying by 2^32 over the golden ratio spreads any regular pattern of indices evenly.
fn owner_of(index: u32) -> u32 { return (((index * 0x9e3779b9u) >> 16u) * args.owners) >> 16u; }

fn work(workgroup: u32, local: u32) {
    let number = workgroup * WORKGROUP_SIZE + local;
    let owner = number / args.lines;
    let line = number - owner * args.lines;
    if owner >= args.owners { return; }
    for (var position = 0u; position < args.positions; position++) {
        let index = locate(line, position);
        if index != NOWHERE && owner_of(index) == owner {
            store_target(index, updated(load_target(index), line, position));
        }
    }
}
