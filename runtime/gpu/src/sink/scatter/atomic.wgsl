// The index of the element that each bin stands for, or `NOWHERE` while it is free.
var<workgroup> keys: array<atomic<u32>, BINS>;

@if(WIDE) var<workgroup> bins: array<atomic<u64>, BINS>;
@if(!WIDE) var<workgroup> bins: array<atomic<u32>, (BINS << TWO_WORDS)>;

fn fill_bin(bin: u32, value: Value) {
    @if(!TWO_WORDS) atomicStore(&bins[bin], value.m0);
    @if(WIDE) atomicStore(&bins[bin], join_words(value.m0));
    @if(ADDS && TWO_WORDS) atomicStore(&bins[2u * bin], value.m0.x);
    @if(ADDS && TWO_WORDS) atomicStore(&bins[2u * bin + 1u], value.m0.y);
}

fn bin_total(bin: u32) -> Value {
    @if(!TWO_WORDS) return Value(atomicLoad(&bins[bin]));
    @if(WIDE) return Value(split_words(atomicLoad(&bins[bin])));
    @if(ADDS && TWO_WORDS) return Value(vec2(atomicLoad(&bins[2u * bin]), atomicLoad(&bins[2u * bin + 1u])));
}

// Takes a free bin for `index`, and puts `value` in it.
fn claim(bin: u32, index: u32, value: Value) -> bool {
    if atomicLoad(&keys[bin]) != NOWHERE { return false; }
    if !atomicCompareExchangeWeak(&keys[bin], NOWHERE, index).exchanged { return false; }
    fill_bin(bin, value);
    return true;
}

// Applies `LOADS` updates, a workgroup apart. Their loads are in flight together.
fn take_turn(first: u32) {
    var indices: array<u32, LOADS>;
    var values: array<Value, LOADS>;
    for (var slot = 0u; slot < LOADS; slot++) {
        let number = first + slot * WORKGROUP_SIZE;
        let line = number / args.positions;
        let position = number - line * args.positions;
        // An update past the end repeats the map of a real one, and goes nowhere.
        let readable = min(line, args.lines - 1u);
        values[slot] = value_at(readable, position);
        indices[slot] = select(NOWHERE, locate(readable, position), line == readable);
    }
    @if(DENSE) add_to_bins(indices, values);
    @if(!DENSE) claim_or_update(indices, values);
}

// Every element has a bin of its own, which starts at zero.
@if(DENSE) fn add_to_bins(indices: array<u32, LOADS>, values: array<Value, LOADS>) {
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        if indices[slot] != NOWHERE {
            atomicStore(&keys[indices[slot] % BINS], indices[slot]);
            update_bin(indices[slot] % BINS, values[slot]);
        }
    }
}

@if(!DENSE) fn claim_or_update(given: array<u32, LOADS>, values: array<Value, LOADS>) {
    var indices = given;
    var has_bin: array<bool, LOADS>;
    for (var slot = 0u; slot < LOADS; slot++) {
        let index = indices[slot];
        if index != NOWHERE && claim(index % BINS, index, values[slot]) { indices[slot] = NOWHERE; }
        has_bin[slot] = atomicLoad(&keys[index % BINS]) == index;
    }
    // Whoever claimed those bins has filled them by the end of this.
    workgroupBarrier();
    for (var slot = 0u; slot < LOADS; slot++) {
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
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) {
        atomicStore(&keys[bin], NOWHERE);
        // The zero of a float sum is negative, since that changes nothing that is added to it.
        @if(DENSE && ADDS) fill_bin(bin, Value());
        @if(DENSE && !ADDS && WIDE) fill_bin(bin, Value(vec2(0u, 0x80000000u)));
        @if(DENSE && !ADDS && !WIDE) fill_bin(bin, Value(0x80000000u));
    }
    workgroupBarrier();
    for (var turn = 0u; turn < args.turns; turn++) {
        take_turn((workgroup * args.turns + turn) * LOADS * WORKGROUP_SIZE + local);
    }
    workgroupBarrier();
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) {
        let index = atomicLoad(&keys[bin]);
        if index != NOWHERE { update_target(index, bin_total(bin)); }
    }
}
