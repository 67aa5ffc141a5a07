// The index of the element that each bin stands for, or `NOWHERE` while it is free.
var<workgroup> keys: array<atomic<u32>, BINS>;

// Takes a free bin for `index`, and puts `value` in it.
fn claim(bin: u32, index: u32, value: Held) -> bool {
    if atomicLoad(&keys[bin]) != NOWHERE { return false; }
    if !atomicCompareExchangeWeak(&keys[bin], NOWHERE, index).exchanged { return false; }
    fill_bin(bin, value);
    return true;
}

// Applies `BATCH` updates, a workgroup apart. Their loads are in flight together.
fn take_turn(first: u32) {
    var indices: array<u32, BATCH>;
    var values: array<Held, BATCH>;
    for (var slot = 0u; slot < BATCH; slot++) {
        let number = first + slot * WORKGROUP_SIZE;
        let position = number / args.lines;
        let line = number - position * args.lines;
        let readable = min(position, args.positions - 1u);
        values[slot] = value_at(line, readable);
        indices[slot] = select(NOWHERE, locate(line, readable), position == readable);
    }
    var has_bin: array<bool, BATCH>;
    for (var slot = 0u; slot < BATCH; slot++) {
        let index = indices[slot];
        if index != NOWHERE && claim(index % BINS, index, values[slot]) { indices[slot] = NOWHERE; }
        has_bin[slot] = atomicLoad(&keys[index % BINS]) == index;
    }
    // Whoever claimed those bins has filled them by the end of this.
    workgroupBarrier();
    for (var slot = 0u; slot < BATCH; slot++) {
        let index = indices[slot];
        if index == NOWHERE { continue; }
        if has_bin[slot] {
            update_bin(index % BINS, values[slot]);
        } else {
            update_target(index, values[slot]);
        }
    }
}

fn work(workgroup: u32, local: u32) {
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) { atomicStore(&keys[bin], NOWHERE); }
    workgroupBarrier();
    for (var turn = 0u; turn < args.turns; turn++) {
        take_turn((workgroup * args.turns + turn) * BATCH * WORKGROUP_SIZE + local);
    }
    workgroupBarrier();
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) {
        let index = atomicLoad(&keys[bin]);
        if index != NOWHERE { update_target(index, bin_total(bin)); }
    }
}
