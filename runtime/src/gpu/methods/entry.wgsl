// A driver that has ended a loop early ends each later one after its first iteration.
fn loops_still_run() -> bool {
    var count = args.zero;
    while count < 2u { count++; }
    return count == 2u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let number = workgroup_number(id);
    if number < args.workgroups {
        work(args.first_workgroup + number, local);
        check_loops();
    }
}
