const NOWHERE = 0xffffffffu;

// The two words of a signed integer that has `unused` bits above it in `raw`.
fn extend_sign(raw: u32, unused: u32) -> vec2<u32> {
    let low = bitcast<u32>(bitcast<i32>(raw << unused) >> unused);
    return vec2(low, 0u - (low >> 31u));
}

// For each indexed axis: its length, the first index that this pass updates, their number and stride.
fn indexed_axes() -> array<vec4<u32>, INDICES> {
    let axes = load_axes(0u);
    return array(EACH_AXIS);
}

// A line's indices, counted from the start of their axes. Each is below its axis's length only if it is
// in range. This needs no 64-bit integers.
fn resolve(line: u32) -> array<u32, INDICES> {
    let indices = load_indices(line);
    let words = array(WIDENED_INDICES);
    var resolved: array<u32, INDICES>;
    @unroll for (var axis = 0u; axis < INDICES; axis++) {
        // The sum wraps, and so falls below the length, just if the index is not too negative.
        let from_end = select(NOWHERE, words[axis].x + indexed_axes()[axis].x, words[axis].y == 0xffffffffu);
        resolved[axis] = select(from_end, words[axis].x, words[axis].y == 0u);
    }
    return resolved;
}
