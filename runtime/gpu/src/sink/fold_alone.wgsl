// Each invocation's outputs, if they fit, and a gap that spreads them over the memory's banks.
@if(STAGES) var<workgroup> staged: array<array<array<Output, LANES>, LOADS + 1u>, WORKGROUP_SIZE>;

// Each invocation folds one line from the left.
fn work(workgroup: u32, local: u32) {
    fold_line(workgroup * WORKGROUP_SIZE + local, local);
    @if(STAGES) workgroupBarrier();
    // Neighbouring invocations store neighbouring lanes, whoever computed them.
    @if(STAGES) @unroll for (var turn = 0u; turn < LOADS; turn++) {
        let owner = (turn * WORKGROUP_SIZE + local) / LOADS;
        let line = workgroup * WORKGROUP_SIZE + owner;
        let bounds = bounds_of(line);
        let position = bounds.x + local % LOADS * LANES;
        let live = live_lanes(bounds.y - position);
        if position < bounds.y { store_output(line, position, staged[owner][local % LOADS], live); }
    }
}

fn fold_line(line: u32, local: u32) {
    let bounds = bounds_of(line);
    if bounds.x == bounds.y { return; }
    var total = start_of(line);
    let carry = carry_of(line, bounds.x);

    for (var first = bounds.x; first < bounds.y; first += LOADS * LANES) {
        // All loads come before a function's first branch, so that they are in flight together.
        var inputs: array<array<Input, LANES>, LOADS>;
        @unroll for (var slot = 0u; slot < LOADS; slot++) {
            let position = first + slot * LANES;
            inputs[slot] = load_input(line, select(first, position, position < bounds.y));
        }
        @unroll for (var slot = 0u; slot < LOADS; slot++) {
            let position = first + slot * LANES;
            if position >= bounds.y { break; }
            let folded = fold_lanes(total, carry, inputs[slot], bounds.y - position);
            let live = live_lanes(bounds.y - position);
            total = folded.total;
            @if(STAGES) staged[local][slot] = folded.outputs;
            @if(HAS_OUTPUT && !STAGES) store_output(line, position, folded.outputs, live);
            @if(HAS_PREFIX) store_prefix(line, position, folded.prefixes, live);
        }
    }
    finish_line(line, total.state);
}
