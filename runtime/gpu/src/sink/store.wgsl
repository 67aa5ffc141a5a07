// Maps and stores the lanes from `first` on. Those from `end` on are dead.
fn finish_round(first: u32, end: u32, inputs: array<Input, LANES>) {
    var live = (1u << min(end - first, LANES)) - 1u;
    @if(SKIPS) @unroll for (var lane = 0u; lane < LANES; lane++) {
        if !is_selected(inputs[lane]) { live &= ~(1u << lane); }
    }
    @if(SKIPS) if live == 0u { return; }
    var outputs: array<Output, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        @if(MAY_FAIL) if (live & (1u << lane)) != 0u { outputs[lane] = map(inputs[lane]); }
        @if(!MAY_FAIL) outputs[lane] = map(inputs[lane]);
    }
    store_output(0u, first, outputs, live);
}

// Takes `ROUNDS` sets of lanes, a workgroup apart. `first` is below `end`.
fn take_rounds(first: u32, end: u32) {
    var starts: array<u32, ROUNDS>;
    var inputs: array<array<Input, LANES>, ROUNDS>;
    // Outputs may be inputs, so every load comes before the first store. A round past the end repeats
    // the first, which stores the same results again.
    @unroll for (var turn = 0u; turn < ROUNDS; turn++) {
        let start = first + turn * WORKGROUP_SIZE * LANES;
        starts[turn] = select(first, start, start < end);
        inputs[turn] = load_input(0u, starts[turn]);
    }
    @unroll for (var turn = 0u; turn < ROUNDS; turn++) {
        finish_round(starts[turn], end, inputs[turn]);
    }
}

@if(!IN_TILES) fn work(workgroup: u32, local: u32) {
    let first = (workgroup * ROUNDS * WORKGROUP_SIZE + local) * LANES;
    if first < args.positions { take_rounds(first, args.positions); }
}

@if(IN_TILES) fn work(workgroup: u32, local: u32) {
    let start = workgroup * args.tile_len;
    let end = min(start + args.tile_len, args.positions);
    for (var first = start + local * LANES; first < end; first += ROUNDS * WORKGROUP_SIZE * LANES) {
        take_rounds(first, end);
    }
}
