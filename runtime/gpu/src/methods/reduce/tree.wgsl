// Combines every `args.rows`th element of a line, from `first` to before `end`.
fn gather(line: u32, first: u32, end: u32) -> Partial {
    let origin = input_outer(line);
    let rows = args.rows;
    var total: Partial;
    var position = first;
    if IN_FOURS {
        for (; position + 3u * rows < end; position += 4u * rows) {
            // All loads come before the body's first branch, so that they are in flight together.
            let a = load_input(origin + input_inner(position));
            let b = load_input(origin + input_inner(position + rows));
            let c = load_input(origin + input_inner(position + 2u * rows));
            let d = load_input(origin + input_inner(position + 3u * rows));
            let four = join(join(item_of(a), item_of(b)), join(item_of(c), item_of(d)));
            total = merge(total, Partial(four, true));
        }
    }
    for (; position < end; position += rows) {
        if is_selected(line, position) {
            total = merge(total, Partial(item_of(load_input(origin + input_inner(position))), true));
        }
    }
    return total;
}

fn finish_line(index: u32, total: Held, is_present: bool) {
    var result = total;
    if args.has_start != 0u {
        result = start_at(index);
        if is_present { result = combine(result, total); }
    }
    write_total(index, result);
}

fn work(workgroup: u32, local: u32) {
    let seat = seat_of(local);
    let chunk = workgroup / args.tiles;
    let line = (workgroup - chunk * args.tiles) * args.columns + seat.column;
    var first = 0u;
    var end = 0u;
    if line < args.lines {
        let bounds = bounds_of(line);
        first = bounds.x + chunk * args.chunk_len;
        end = min(bounds.y, first + args.chunk_len);
    }
    var total = gather(line, first + seat.row, end);

    // In each round, half of the rows that are left hand their totals to the other half.
    for (var left = args.rows >> 1u; left != 0u; left >>= 1u) {
        if seat.row >= left && seat.row < 2u * left { post(local, total); }
        workgroupBarrier();
        if seat.row < left { total = merge(total, posted(local + left * seat.row_step)); }
    }
    if seat.row == 0u && first < end { finish(line, chunk, total); }
}
