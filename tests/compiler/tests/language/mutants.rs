//! Mutated definitions, which the build script writes. That this file compiles is half of the test.

#![allow(unused_variables, unused_mut, private_interfaces, reason = "mutants are odd")]

include!(concat!(env!("OUT_DIR"), "/mutants.rs"));

#[test]
fn the_compiler_refuses_or_accepts_but_never_fails() {
    assert_eq!(FAULTS, [""; 0]);
    const { assert!(ACCEPTED >= 100, "too few mutants reach the emitters") };
}
