// Failures. A shader that reports one gets the binding `status`, which the host reads after each batch.

fn loop_ended(by_itself: bool) {
    if !by_itself { atomicStore(&status[0], 1u); }
}

// A driver that has ended a loop early ends each later one after its first iteration.
fn check_loops() {
    var count = zero;
    while count < 2u { count++; }
    loop_ended(count == 2u);
}

// The first call of a batch to fail keeps its code, since later ones may fail only through it.
fn assertion_failed(code: u32) {
    is_failed = true;
    if atomicLoad(&status[1]) == 0u { atomicStore(&status[1], code); }
}

// Where nothing asserts, this is a constant to the driver's compiler.
fn has_failed() -> bool { return is_failed; }
