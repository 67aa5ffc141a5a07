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

// The fold of a line up to the end of some lanes, and what a scan stores for each of them.
struct Folded {
    total: Partial,
    @if(HAS_OUTPUT) outputs: array<Output, LANES>,
    @if(HAS_PREFIX) prefixes: array<State, LANES>,
}

// Folds the first `count` lanes, at least one, into `before`.
@if(!ROLLS) fn fold_lanes(before: Partial, carry: Partial, inputs: array<Input, LANES>, count: u32) -> Folded {
    var folded: Folded;
    folded.total = before;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        var is_taken = lane == 0u || lane < count;
        @if(SKIPS) is_taken &= is_selected(inputs[lane]);
        if is_taken {
            @if(HAS_PREFIX) folded.prefixes[lane] = with_carry(carry, folded.total);
            folded.total = append(folded.total, inputs[lane]);
            @if(HAS_OUTPUT) folded.outputs[lane] = finish(with_carry(carry, folded.total));
        }
    }
    return folded;
}

// The same for one lane, where a second copy of `combine` would take long to compile.
@if(ROLLS) fn fold_lanes(before: Partial, carry: Partial, inputs: array<Input, 1>, count: u32) -> Folded {
    let element = as_state(map(inputs[0]));
    var total = before;
    var reached = carry.state;
    for (var turn = zero; turn < 2u; turn++) {
        let appends = turn == HAS_PREFIX;
        var left = carry;
        var right = total.state;
        if appends { left = total; right = element; } else if !total.is_present { continue; }
        let merged = merge(left, right);
        if appends { total = Partial(merged, true); } else { reached = merged; }
    }
    @if(HAS_PREFIX) return Folded(total, array(reached));
    @if(!HAS_PREFIX) return Folded(total, array(finish(reached)));
}

fn live_lanes(count: u32) -> u32 { return (1u << min(count, LANES)) - 1u; }

fn start_of(line: u32) -> Partial {
    @if(HAS_START) return Partial(load_start(line), true);
    @if(!HAS_START) return Partial();
}

fn carry_of(line: u32, first: u32) -> Partial {
    @if(HAS_CARRY) return Partial(load_carry(line), first >= args.first_carried);
    @if(!HAS_CARRY) return Partial();
}

fn finish_line(line: u32, total: State) {
    @if(HAS_TOTAL) store_total(line, total);
    @if(HAS_RESULT) store_result(line, finish(total));
}
