// The states of an invocation's lanes, unless nothing has gone into them. An identity cannot stand in for
// an absent operand: there may be none, and it may change a lone element.
struct Partial { states: array<State, STATES>, is_present: bool }

// Combines the first `count` states. Without a mask, only the last positions of a line are absent.
fn merge(a: Partial, b: Partial, count: u32) -> Partial {
    if !b.is_present { return a; }
    @if(SKIPS) if !a.is_present { return b; }
    var states = a.states;
    @unroll for (var lane = 0u; lane < STATES; lane++) {
        if lane < count { states[lane] = combine(a.states[lane], b.states[lane]); }
    }
    return Partial(states, true);
}

// Combines neighbouring columns pairwise. Each node after the lanes is the total of the next two.
fn total_of(lanes: array<State, LANES>) -> State {
    var nodes: array<State, 2u * LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        nodes[lane] = lanes[lane];
    }
    @unroll for (var node = 1u; node < LANES; node++) {
        nodes[LANES + node - 1u] = combine(nodes[2u * node - 2u], nodes[2u * node - 1u]);
    }
    return nodes[2u * LANES - 2u];
}

// The lanes at one position, and if a line is `TWO_ROWS`, those below them.
struct Load {
    inputs: array<Input, LANES>,
    is_inside: bool,
    @if(TWO_ROWS) below: array<Input, LANES>,
    @if(TWO_ROWS) has_below: bool,
}

fn mapped(load: Load) -> Partial {
    var is_present = load.is_inside;
    @if(SKIPS) is_present &= is_selected(load.inputs[0]);
    @if(MAY_FAIL) if !is_present { return Partial(); }
    var states: array<State, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        states[lane] = as_state(map(load.inputs[lane]));
        @if(TWO_ROWS) if load.has_below { states[lane] = combine(states[lane], as_state(map(load.below[lane]))); }
    }
    @if(FOLDS_FIRST) return Partial(array(total_of(states)), is_present);
    @if(!FOLDS_FIRST) return Partial(states, is_present);
}

// The part of a line that an invocation gathers: `loads` loads, down 2^`row_bits` rows from position
// `first` and then down each next column.
struct Subtree { line: u32, first: u32, end: u32, row_bits: u32, loads: u32 }

// Combines `LOADS` loads of a subtree, from load number `start` on, pairwise.
fn gather_loads(subtree: Subtree, start: u32) -> Partial {
    // All loads come before a function's first branch, so that they are in flight together.
    var loads: array<Load, LOADS>;
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        let column = (start + slot) >> subtree.row_bits;
        let row = start + slot - (column << subtree.row_bits);
        let position = subtree.first + row * ROW_LEN + column * STEP;
        let is_inside = (slot < subtree.loads) & (position < subtree.end);
        let inputs = load_input(subtree.line, select(subtree.first, position, is_inside));
        @if(!TWO_ROWS) loads[slot] = Load(inputs, is_inside);
        @if(TWO_ROWS) let has_below = is_inside & (position + ROW_LEN < subtree.end);
        @if(TWO_ROWS) let below = load_input(subtree.line, select(subtree.first, position + ROW_LEN, has_below));
        @if(TWO_ROWS) loads[slot] = Load(inputs, is_inside, below, has_below);
    }
    var nodes: array<Partial, 2u * LOADS>;
    @unroll for (var slot = 0u; slot < LOADS; slot++) {
        nodes[slot] = mapped(loads[slot]);
    }
    @unroll for (var node = 1u; node < LOADS; node++) {
        nodes[LOADS + node - 1u] = merge(nodes[2u * node - 2u], nodes[2u * node - 1u], STATES);
    }
    return nodes[2u * LOADS - 2u];
}

// Combines a subtree pairwise. `pending[level]` is the total of 2^`level` turns that awaits the next.
@if(DEPTH) fn gather(subtree: Subtree) -> Partial {
    var pending: array<Partial, DEPTH>;
    var total: Partial;
    for (var turn = 0u; turn * LOADS < subtree.loads; turn++) {
        total = gather_loads(subtree, turn * LOADS);
        let complete = countTrailingZeros(~turn);
        // A jump keeps the driver from computing every level and selecting.
        @if(UNROLLS) @unroll for (var level = 0u; level < DEPTH; level++) {
            if level == complete { pending[level] = total; continue; }
            total = merge(pending[level], total, STATES);
        }
        @if(!UNROLLS) for (var level = 0u; level < complete; level++) {
            total = merge(pending[level], total, STATES);
        }
        @if(!UNROLLS) if complete < DEPTH { pending[complete] = total; }
    }
    return total;
}

@if(SHARES) var<workgroup> posted_states: array<array<State, WORKGROUP_SIZE>, STATES>;
@if(SHARES) var<workgroup> posted_presence: array<u32, WORKGROUP_SIZE>;

// Merges, pairwise, the first `count` states of the invocations whose numbers differ only in `bits`. Those
// with one of the bits `merged` have handed theirs on already. Each posts at most once.
@if(SHARES) fn merge_invocations(local: u32, own: Partial, merged: u32, bits: u32, count: u32) -> Partial {
    var total = own;
    var seen = merged;
    for (var left = bits; left != 0u; left &= left - 1u) {
        let bit = left & (0u - left);
        seen |= bit;
        @if(SUBGROUP_SIZE) if bit < SUBGROUP_SIZE {
            var other = Partial(total.states, subgroupShuffleDown(u32(total.is_present), bit) != 0u);
            @unroll for (var lane = 0u; lane < STATES; lane++) {
                if lane < count { other.states[lane] = shuffle_down(total.states[lane], bit); }
            }
            if (local & seen) == 0u { total = merge(total, other, count); }
            continue;
        }
        if (local & seen) == bit {
            @unroll for (var lane = 0u; lane < STATES; lane++) {
                if lane < count { posted_states[lane][local] = total.states[lane]; }
            }
            posted_presence[local] = u32(total.is_present);
        }
        workgroupBarrier();
        if (local & seen) == 0u {
            var other = Partial(total.states, posted_presence[local + bit] != 0u);
            @unroll for (var lane = 0u; lane < STATES; lane++) {
                if lane < count { other.states[lane] = posted_states[lane][local + bit]; }
            }
            total = merge(total, other, count);
        }
    }
    return total;
}

fn finish_line(line: u32, total: State, is_present: bool) {
    var state = total;
    @if(HAS_START) state = load_start(line);
    @if(HAS_START) if is_present { state = combine_start(state, total); }
    @if(HAS_RESULT) store_result(line, finish(state));
    @if(HAS_TOTAL) store_total(line, state);
    @if(HAS_PRESENCE) store_presence(line, u32(is_present));
}

fn mask_of(bits: u32, shift: u32) -> u32 { return ((1u << bits) - 1u) << shift; }

// The exponent of the least power of two that is at least `count`, less `shared_bits` but not negative.
fn own_bits(count: u32, shared_bits: u32) -> u32 {
    return max(32u - countLeadingZeros(count - 1u), shared_bits) - shared_bits;
}

// A line is so short that one invocation takes it in one go.
@if(!DEPTH) fn work(workgroup: u32, local: u32) {
    let line = (workgroup * WORKGROUP_SIZE + local) * WIDTH;
    if line >= args.lines { return; }
    let bounds = bounds_of(line);
    let total = gather_loads(Subtree(line, bounds.x, bounds.y, 0u, LOADS), 0u);
    @unroll for (var lane = 0u; lane < WIDTH; lane++) {
        finish_line(line + lane, total.states[lane], total.is_present);
    }
}

@if(DEPTH) fn work(workgroup: u32, local: u32) {
    let rows = mask_of(args.row_bits, args.row_shift);
    let columns = mask_of(args.column_bits, args.column_shift);
    let line_in_tile = (local & ~(rows | columns)) >> args.line_shift;
    let line = ((workgroup << args.line_bits) + line_in_tile) * WIDTH;
    let bounds = bounds_of(line);

    var total: Partial;
    if bounds.x < bounds.y {
        let len = bounds.y - bounds.x;
        let row_bits = own_bits((len - 1u) / (ROW_LEN << TWO_ROWS) + 1u, args.row_bits);
        let column_bits = own_bits(min(len, args.columns) / STEP, args.column_bits);
        let row = ((local & rows) >> args.row_shift) << row_bits;
        let column = ((local & columns) >> args.column_shift) << column_bits;
        let first = bounds.x + row * ROW_LEN + column * STEP;
        if first < bounds.y {
            total = gather(Subtree(line, first, bounds.y, row_bits, 1u << (row_bits + column_bits)));
        }
    }
    @if(SHARES) total = merge_invocations(local, total, 0u, rows, STATES);
    @if(FOLDS_LAST) if total.is_present && (local & rows) == 0u { total.states[0] = total_of(total.states); }
    @if(SHARES) total = merge_invocations(local, total, rows, columns, WIDTH);

    var is_stored = line < args.lines && (local & (rows | columns)) == 0u;
    // A segment with no positions is left to another pass.
    @if(HAS_BOUNDS) is_stored &= bounds.x < bounds.y;
    if is_stored {
        @unroll for (var lane = 0u; lane < WIDTH; lane++) {
            finish_line(line + lane, total.states[lane], total.is_present);
        }
    }
}
