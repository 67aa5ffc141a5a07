// A state, unless nothing has gone into it.
struct Partial { state: State, is_present: bool }

@if(ELEMENT_IS_STATE) fn merge(a: Partial, b: State) -> State {
    if !a.is_present { return b; }
    return combine(a.state, b);
}

fn append(total: Partial, input: Input) -> Partial {
    @if(ELEMENT_IS_STATE) return Partial(merge(total, as_state(map(input))), true);
    @if(!ELEMENT_IS_STATE) return Partial(combine(total.state, map(input)), true);
}

// What a scan has reached, given the left fold of its group so far.
fn with_carry(carry: Partial, total: Partial) -> State {
    @if(HAS_CARRY && HAS_PREFIX) if !total.is_present { return carry.state; }
    @if(HAS_CARRY) return merge(carry, total.state);
    @if(!HAS_CARRY) return total.state;
}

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
        let live = (1u << min(bounds.y - position, LANES)) - 1u;
        if position < bounds.y { store_output(line, position, staged[owner][local % LOADS], live); }
    }
}

fn fold_line(line: u32, local: u32) {
    let bounds = bounds_of(line);
    if bounds.x == bounds.y { return; }
    var total: Partial;
    var carry: Partial;
    @if(HAS_START) total = Partial(load_start(line), true);
    @if(HAS_CARRY) carry = Partial(load_carry(line), bounds.x >= args.first_carried);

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
            let live = (1u << min(bounds.y - position, LANES)) - 1u;
            @if(HAS_OUTPUT) var outputs: array<Output, LANES>;
            @if(HAS_PREFIX) var prefixes: array<State, LANES>;
            @unroll for (var lane = 0u; lane < LANES; lane++) {
                var is_taken = lane == 0u || position + lane < bounds.y;
                @if(SKIPS) is_taken &= is_selected(inputs[slot][lane]);
                if is_taken {
                    @if(HAS_PREFIX) prefixes[lane] = with_carry(carry, total);
                    total = append(total, inputs[slot][lane]);
                    @if(HAS_OUTPUT) outputs[lane] = finish(with_carry(carry, total));
                }
            }
            @if(STAGES) staged[local][slot] = outputs;
            @if(HAS_OUTPUT && !STAGES) store_output(line, position, outputs, live);
            @if(HAS_PREFIX) store_prefix(line, position, prefixes, live);
        }
    }
    @if(HAS_TOTAL) store_total(line, total.state);
    @if(HAS_RESULT) store_result(line, finish(total.state));
}
