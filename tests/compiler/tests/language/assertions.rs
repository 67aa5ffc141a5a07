//! `assert!` in calls, methods and formulas.
#![deny(warnings)]

use runtime::{Array, DType, Device, Element, Error, Expr, ufunc};
use ufunc_compiler_tests::check::{column, failure, on_each_device};

ufunc!(
    use ufunc_compiler_tests::cyclic_sum;

    #[types]
    fn root(x: f32) -> f32 {
        check_sign(x);
        x.sqrt()
    }

    #[types]
    fn twice(x: f32) -> f32 {
        check_sign(x);
        2.0 * x
    }

    fn check_sign(x: f32) {
        assert!(x >= 0.0, "x must not be \"negative\" {{$0$}}");
    }

    #[types]
    fn guarded(x: f32, #[param(default = false)] checks: bool) -> f32 {
        if checks {
            assert!(x != 4.0);
        }
        if x < 0.0 { -root(-x) } else { root(x) }
    }

    /// The loop would never end for 0, and what a failed call gives must not reach it.
    #[types]
    fn collatz(n: u32) -> u32 {
        let (mut n, mut steps) = (positive(n), 0);
        while n != 1 {
            assert!(n < 1 << 30, "it grows too large");
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        steps
    }

    fn positive(n: u32) -> u32 {
        assert!(n > 0, "n must be positive");
        n
    }

    /// Fails for anything that a back end might pad with.
    #[types]
    #[reduce(reorderable)]
    fn join(a: i32, b: i32) -> i32 {
        assert!(a > 0 && b > 0, "both must be positive");
        a + b
    }

    #[types]
    fn withdraw(balance: i32, amount: i32) -> i32 {
        assert!(amount > 0 && amount <= balance, "no funds");
        balance - amount
    }

    #[types]
    fn cycle(count: u32, #[param] terms: &[i32]) -> i32 {
        cyclic_sum(count, terms)
    }
);

const NEGATIVE: &str = "x must not be \"negative\" {$0$}";

fn on<T: Element>(device: &Device, values: impl IntoIterator<Item = T>) -> Array {
    column(values).to_device(device).unwrap()
}

/// `len` copies of `usual`, but for `odd` at `at`.
fn with_one<T: Element>(device: &Device, len: usize, usual: T, (at, odd): (usize, T)) -> Array {
    on(device, (0..len).map(|index| if index == at { odd } else { usual }))
}

fn read<T: Element>(outcome: Result<Array, Error>) -> Result<Vec<T>, Error> {
    outcome?.to_vec()
}

#[test]
fn any_one_element_fails_the_call() {
    on_each_device(|device| {
        for (len, at) in [(1, 0), (7, 6), (100, 0), (100, 99), (1025, 1024), (70_001, 41_234)] {
            let x = with_one(device, len, 4.0_f32, (at, -1.0));
            assert_eq!(failure(read::<f32>(root(&x))), Some(("root", NEGATIVE)));
            let n = with_one(device, len, 6_u32, (at, 0));
            assert_eq!(failure(read::<u32>(collatz(&n))), Some(("collatz", "n must be positive")));
            assert_eq!(read::<u32>(collatz(on(device, vec![6_u32; len]))).unwrap(), vec![8; len]);
        }
        let n = with_one(device, 100, 6_u32, (50, (1 << 30) - 1));
        let error = read::<u32>(collatz(&n)).unwrap_err();
        assert_eq!(error.to_string(), "collatz: it grows too large");
    });
}

#[test]
fn only_branches_taken_count() {
    on_each_device(|device| {
        let x = on(device, [-4.0_f32, 4.0].repeat(50));
        assert_eq!(read::<f32>(guarded(&x)).unwrap(), [-2.0, 2.0].repeat(50));
        let checked = read::<f32>(guarded::with(&x).checks(true).run());
        assert_eq!(failure(checked), Some(("guarded", "assertion failed: x != 4.0")));
    });
}

#[test]
fn only_unmasked_elements_count() {
    on_each_device(|device| {
        for period in [2, 40] {
            let is_chosen = || (0..401).map(move |at| at % period == 1);
            let n = on(device, is_chosen().map(|is| if is { 6_u32 } else { 0 }));
            let mut steps = Array::zeros(&[401], DType::U32, device).unwrap();
            collatz::with(&n).mask(on(device, is_chosen())).run_into(&mut steps).unwrap();
            let expected = Vec::from_iter(is_chosen().map(|is| if is { 8 } else { 0 }));
            assert_eq!(steps.to_vec::<u32>().unwrap(), expected);

            let others = on(device, is_chosen().map(|is| !is));
            let outcome = collatz::with(&n).mask(&others).run_into(&mut steps);
            assert!(failure(outcome.and_then(|()| device.synchronize())).is_some());
        }
    });
}

#[test]
fn methods_check_their_elements_and_no_others() {
    type Method = fn(&Array) -> Result<Array, Error>;
    let methods: [Method; 5] = [
        |a| join::UFUNC.reduce(a).run(),
        |a| join::UFUNC.accumulate(a).run(),
        |a| join::UFUNC.reduceat(a, &[0, 1]).run(),
        |a| join::UFUNC.outer(a, 1).run(),
        |a| {
            let mut total = on(&a.device(), [1]);
            let indices = on(&a.device(), vec![0; a.len()]);
            join::UFUNC.at(&mut total, &indices).values(a).run().map(|()| total)
        },
    ];
    on_each_device(|device| {
        for len in [3, 1001] {
            let lasts = [len, len, len - 1, 2, len + 1];
            let (ones, bad) = (on(device, vec![1; len]), with_one(device, len, 1, (len - 1, 0)));
            for (method, last) in methods.iter().zip(lasts) {
                assert_eq!(read::<i32>(method(&ones)).unwrap().pop(), Some(last as i32));
                let failed = failure(read::<i32>(method(&bad)));
                assert_eq!(failed, Some(("join", "both must be positive")));
            }
            let mask = with_one(device, len, true, (len - 1, false));
            let masked = join::UFUNC.reduce(&bad).mask(&mask).initial(1).run();
            assert_eq!(read::<i32>(masked).unwrap(), [len as i32]);
        }
        let fold = |first| withdraw::UFUNC.reduce(on(device, [first, 3, 4])).run();
        assert_eq!(read::<i32>(fold(9)).unwrap(), [2]);
        assert_eq!(failure(read::<i32>(fold(6))), Some(("withdraw", "no funds")));
    });
}

#[test]
fn a_formula_names_the_step() {
    on_each_device(|device| {
        let n = on(device, 1..100_u32);
        let formula = |start: f32| {
            let steps: Expr = collatz::lazy(&n).astype(DType::F32);
            join::UFUNC.reduce((root::lazy(steps + start) + 1.0).astype(DType::I32)).run()
        };
        assert_eq!(failure(read::<i32>(formula(0.0))), None);
        assert_eq!(failure(read::<i32>(formula(-1.0))), Some(("root", NEGATIVE)));
    });
}

#[test]
fn a_failure_spares_other_calls() {
    on_each_device(|device| {
        let (good, bad) = (on(device, [4.0_f32]), on(device, [-4.0_f32]));
        let (before, failed, after) = (root(&good), twice(&bad), root(&good));
        assert_eq!(failure(read::<f32>(failed)), Some(("twice", NEGATIVE)));
        assert_eq!([before, after].map(|result| read::<f32>(result).unwrap()), [[2.0]; 2]);
    });
}

#[test]
fn an_imported_helper_asserts() {
    on_each_device(|device| {
        let counts = on(device, 0..100_u32);
        let sums = read::<i32>(cycle(&counts, on(device, [1, 10]))).unwrap();
        assert_eq!(sums, Vec::from_iter((0..100).map(|count| count / 2 * 11 + count % 2)));
        let failed = read::<i32>(cycle(&counts, on(device, [0; 0])));
        assert_eq!(failure(failed), Some(("cycle", "there are no terms")));
    });
}

#[test]
#[should_panic = "n must be positive"]
fn plain_rust_panics_as_for_any_assertion() {
    collatz::scalar(0_u32);
}
