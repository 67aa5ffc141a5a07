// `LEGS` neighbours in a subgroup share a short line, a load each, so that loads and stores fill cache lines.
// An invocation takes its leg of `LOADS` lines.
fn work(workgroup: u32, local: u32) {
    let leg = local % LEGS;
    let first_line = workgroup * (LOADS * WORKGROUP_SIZE / LEGS) + local / LEGS;
    var inputs: array<array<Input, LANES>, LOADS>;
    var carries: array<Partial, LOADS>;
    // All loads come before a function's first branch, so that they are in flight together.
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        let line = min(first_line + slot * (WORKGROUP_SIZE / LEGS), args.lines - 1u);
        let bounds = bounds_of(line);
        let position = bounds.x + leg * LANES;
        inputs[slot] = load_input(line, select(0u, position, position < bounds.y));
        carries[slot] = carry_of(line, bounds.x);
    }
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        run_leg(first_line + slot * (WORKGROUP_SIZE / LEGS), leg, inputs[slot], carries[slot]);
    }
}

fn run_leg(line: u32, leg: u32, inputs: array<Input, LANES>, carry: Partial) {
    // Each step makes this right for one more leg. The later ones fold nonsense meanwhile.
    var before = Partial(State(), leg > 0u);
    @unroll for (var step = 1u; step < LEGS; step++) {
        before.state = shuffle_up(fold_lanes(before, Partial(), inputs, LANES).total.state, 1u);
    }
    let bounds = bounds_of(line);
    let position = bounds.x + leg * LANES;
    if position >= bounds.y { return; }
    let count = bounds.y - position;
    let folded = fold_lanes(before, carry, inputs, count);
    @if(HAS_OUTPUT) store_output(line, position, folded.outputs, live_lanes(count));
    @if(HAS_PREFIX) store_prefix(line, position, folded.prefixes, live_lanes(count));
    if count <= LANES { finish_line(line, folded.total.state); }
}
