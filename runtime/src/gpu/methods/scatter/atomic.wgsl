// The index of the element that each bin stands for, or `NOWHERE` while it is free.
var<workgroup> keys: array<atomic<u32>, BINS>;

// Takes a free bin for `index`, and puts `value` in it.
fn claim(bin: u32, index: u32, value: Held) -> bool {
    if atomicLoad(&keys[bin]) != NOWHERE { return false; }
    if !atomicCompareExchangeWeak(&keys[bin], NOWHERE, index).exchanged { return false; }
    fill_bin(bin, value);
    return true;
}

fn work(workgroup: u32, local: u32) {
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) { atomicStore(&keys[bin], NOWHERE); }
    workgroupBarrier();

    for (var turn = 0u; turn < args.turns; turn++) {
        let number = (workgroup * args.turns + turn) * WORKGROUP_SIZE + local;
        var position = number;
        if args.lines != 1u { position /= args.lines; }
        let line = number - position * args.lines;
        var index = NOWHERE;
        var value: Held;
        if position < args.positions {
            value = value_at(line, position);
            index = locate(line, position);
        }
        let bin = index % BINS;
        let is_pending = index != NOWHERE && !claim(bin, index, value);
        let has_bin = atomicLoad(&keys[bin]) == index;
        // Whoever claimed that bin has filled it by the end of this.
        workgroupBarrier();
        if is_pending {
            if has_bin { update_bin(bin, value); } else { update_target(index, value); }
        }
    }

    workgroupBarrier();
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) {
        let index = atomicLoad(&keys[bin]);
        if index != NOWHERE { update_target(index, bin_total(bin)); }
    }
}
