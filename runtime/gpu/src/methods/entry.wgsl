// A driver that has ended a loop early ends each later one after its first iteration.
fn loops_still_run() -> bool {
    var count = zero;
    while count < 2u { count++; }
    return count == 2u;
}

fn run(workgroup: u32, local: u32) {
    if workgroup < args.workgroups {
        work(args.first_workgroup + workgroup, local);
        check_loops();
    }
}
