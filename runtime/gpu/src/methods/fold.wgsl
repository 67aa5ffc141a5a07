fn work(workgroup: u32, local: u32) {
    let line = workgroup * WORKGROUP_SIZE + local;
    if line >= args.lines { return; }
    let bounds = bounds_of(line);
    if bounds.x == bounds.y { return; }

    let origin = input_outer(line);
    var position = bounds.x;
    var total: Held;
    if args.has_start != 0u {
        total = start_at(total_outer(line));
    } else {
        total = as_first(load_input(origin + input_inner(position)));
        write_running(line, position, total);
        position++;
    }
    for (; position < bounds.y; position++) {
        if is_selected(line, position) {
            total = combine(total, as_second(load_input(origin + input_inner(position))));
            write_running(line, position, total);
        }
    }
    write_total(total_outer(line), total);
}
