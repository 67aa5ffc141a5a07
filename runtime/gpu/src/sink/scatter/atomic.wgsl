// The index of the element that each bin stands for, or `NOWHERE` while it is free.
@if(!DENSE) var<workgroup> keys: array<atomic<u32>, BINS>;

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
@if(!DENSE) fn claim(bin: u32, index: u32, value: Value) -> bool {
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
        @if(ONE_POSITION) let line = number;
        @if(!ONE_POSITION) let line = number / args.positions;
        @if(ONE_POSITION) let position = 0u;
        @if(!ONE_POSITION) let position = number - line * args.positions;
        // An update past the end repeats the map of a real one, and goes nowhere.
        let readable = min(line, args.lines - 1u);
        values[slot] = value_at(readable, position);
        indices[slot] = select(NOWHERE, locate(readable, position), line == readable);
    }
    @if(DENSE) add_to_bins(indices, values);
    @if(!DENSE) claim_or_update(indices, values);
}

// Every element from this one on has a bin of its own, which starts at zero.
@if(DENSE) fn first_index() -> u32 { return target_index(coordinates(0u, 0u)); }

// The zero of a float sum is negative, since that changes nothing that is added to it.
@if(DENSE && ADDS) fn nothing() -> Value { return Value(); }
@if(DENSE && !ADDS && WIDE) fn nothing() -> Value { return Value(vec2(0u, 0x80000000u)); }
@if(DENSE && !ADDS && !WIDE) fn nothing() -> Value { return Value(0x80000000u); }

@if(DENSE) fn add_to_bins(indices: array<u32, LOADS>, values: array<Value, LOADS>) {
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        if indices[slot] != NOWHERE { update_bin(indices[slot] - first_index(), values[slot]); }
    }
}

@if(DENSE && ADDS) fn add_to_target(index: u32, total: Value) {
    if any(total.m0 != nothing().m0) { update_target(index, total); }
}

@if(DENSE && !ADDS) fn exchange(index: u32, value: Value) -> Value {
    @if(WIDE) return Value(split_words(atomicExchange(&elements[index], join_words(value.m0))));
    @if(!WIDE) return Value(atomicExchange(&elements[index], value.m0));
}

// All workgroups end together, so most swaps would fail. Instead each takes the sum out, adds to it and
// puts it back, and goes on with whatever another has put there meanwhile.
@if(DENSE && !ADDS) fn add_to_target(index: u32, total: Value) {
    var held = total;
    while any(held.m0 != nothing().m0) {
        held = exchange(index, Value(updated(exchange(index, nothing()).m0, held)));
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
        @if(DENSE) fill_bin(bin, nothing());
        @if(!DENSE) atomicStore(&keys[bin], NOWHERE);
    }
    workgroupBarrier();
    for (var turn = 0u; turn < args.turns; turn++) {
        take_turn((workgroup * args.turns + turn) * LOADS * WORKGROUP_SIZE + local);
    }
    workgroupBarrier();
    for (var bin = local; bin < BINS; bin += WORKGROUP_SIZE) {
        @if(DENSE) add_to_target(first_index() + bin, bin_total(bin));
        @if(!DENSE) let index = atomicLoad(&keys[bin]);
        @if(!DENSE) if index != NOWHERE { update_target(index, bin_total(bin)); }
    }
}
