//! Long bodies and rare branches, wherever a batch starts, ends or defers. Plain Rust is the reference.

use runtime::{Array, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, assert_fails_everywhere, column};

ufunc!(
    /// Kind 1 takes a rare branch that vectorises, and 3 fails.
    #[types]
    fn by_kind(kind: u8, x: u32) -> (u32, bool, i64) {
        assert!(kind != 3, "no such kind");
        let mut mixed = x;
        for _ in 0..8 {
            mixed = (mixed ^ (mixed >> 7)).wrapping_mul(0x9e37_79b9);
        }
        if rare(kind == 1) {
            mixed = !mixed;
        }
        (mixed, mixed % 2 == 0, -(mixed as i64))
    }

    #[types]
    fn with_a_rare_loop(kind: u8, x: u32) -> (u32, bool, i64) {
        let (mut mixed, is_even, negated) = by_kind(kind, x);
        if rare(kind == 2) {
            while mixed > 9 {
                mixed /= 3;
            }
        }
        (mixed, is_even, negated)
    }
);

fn inputs(kinds: &[u8]) -> [Array; 2] {
    [column(kinds.iter().copied()), column(0..kinds.len() as u32)]
}

fn expected(kinds: &[u8]) -> [Array; 3] {
    let mixed = |(x, &kind): (u32, &u8)| {
        let mixed = (0..8).fold(x, |mixed, _| (mixed ^ (mixed >> 7)).wrapping_mul(0x9e37_79b9));
        if kind == 1 { !mixed } else { mixed }
    };
    let all = Vec::from_iter((0..).zip(kinds).map(mixed));
    let shrunk = all.iter().zip(kinds).map(|(&mixed, &kind)| {
        let mut thirds = std::iter::successors(Some(mixed), |mixed| Some(mixed / 3));
        thirds.find(|&third| kind != 2 || third <= 9).unwrap()
    });
    let (are_even, negated) = (all.iter().map(|x| x % 2 == 0), all.iter().map(|&x| -i64::from(x)));
    [column(shrunk), column(are_even), column(negated)]
}

fn check(kinds: &[u8]) {
    assert_everywhere(with_a_rare_loop::UFUNC, &inputs(kinds), &expected(kinds));
    if !kinds.contains(&2) {
        assert_everywhere(by_kind::UFUNC, &inputs(kinds), &expected(kinds));
    }
}

#[test]
fn one_element_can_defer_anywhere() {
    for len in [1, 31, 32, 33, 63, 64, 65, 97, 200] {
        for at in [0, 1, 30, 31, 32, 33, 63, 64, 95, 96, 199, len - 1] {
            for kind in [1, 2] {
                check(&Vec::from_iter((0..len).map(|index| if index == at { kind } else { 0 })));
            }
        }
    }
}

#[test]
fn any_share_can_defer() {
    let mut random = fastrand::Rng::with_seed(1);
    for one_in in [1, 3, 40, 700] {
        for most in [1, 2] {
            let mut kind = |_| if random.u32(..one_in) == 0 { random.u8(1..=most) } else { 0 };
            let mut kinds = Vec::from_iter((0..12_345).map(&mut kind));
            // The common path takes over again after a long run that skips it.
            kinds[7000..11_500].fill(0);
            check(&kinds);
        }
    }
}

#[test]
fn an_assertion_fails_in_any_batch() {
    for (at, others) in [0, 40, 99].into_iter().flat_map(|at| [(at, 0), (at, 1)]) {
        let kinds = Vec::from_iter((0..100).map(|index| if index == at { 3 } else { others }));
        assert_fails_everywhere(by_kind::UFUNC, &inputs(&kinds), &["no such kind"]);
    }
}
