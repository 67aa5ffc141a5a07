// The first position of a line that takes part, and the one past the last. A line past the end has none.
fn bounds_of(line: u32) -> vec2<u32> {
    if line >= args.lines { return vec2(0u); }
    var bounds = vec2(0u, args.positions);
    @if(HAS_BOUNDS) bounds = load_bounds(line);
    @if(HAS_ORIGIN) bounds.x = min(load_origin(line), bounds.y);
    @if(HAS_ORIGIN) bounds.y = min(bounds.x + args.part_len, bounds.y);
    return bounds;
}

