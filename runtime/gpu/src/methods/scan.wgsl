fn element(origin: u32, position: u32) -> Partial {
    return Partial(Item(as_second(load_input(origin + input_inner(position)))), true);
}

// Each row takes a run of consecutive positions.
fn work(workgroup: u32, local: u32) {
    let seat = seat_of(local);
    let line = workgroup * args.columns + seat.column;
    let origin = input_outer(line);
    let first = seat.row * args.run_len;
    let end = select(0u, min(args.positions, first + args.run_len), line < args.lines);

    // No row needs the total of the last.
    var through_run: Partial;
    if seat.row + 1u < args.rows {
        for (var position = first; position < end; position++) {
            through_run = merge(through_run, element(origin, position));
        }
    }
    post(local, through_run);
    workgroupBarrier();
    // Each round doubles the number of runs that a row's total covers.
    for (var reach = 1u; reach < args.rows; reach <<= 1u) {
        if seat.row >= reach {
            through_run = merge(posted(local - reach * seat.row_step), through_run);
        }
        workgroupBarrier();
        post(local, through_run);
        workgroupBarrier();
    }

    var before_run: Partial;
    if args.has_start != 0u && first < end {
        before_run = Partial(Item(start_at(total_outer(line))), true);
    }
    if seat.row != 0u { before_run = merge(before_run, posted(local - seat.row_step)); }
    // Small elements would vanish if they were added to a large total one by one.
    var within_run: Partial;
    for (var position = first; position < end; position++) {
        within_run = merge(within_run, element(origin, position));
        write_running(line, position, merge(before_run, within_run).item[0]);
    }
}
