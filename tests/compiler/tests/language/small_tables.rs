//! Constant arrays that vectorised code reads from registers. Plain Rust is the reference.

use runtime::ufunc;
use ufunc_compiler_tests::check::{assert_everywhere, assert_everywhere_with, column};

/// Several batches, in no order. Those past a table's end read its last element.
fn indices() -> impl Iterator<Item = u32> {
    (0..150).map(|n| n * 7 % 37).chain([64, 1 << 31, u32::MAX]).cycle().take(200)
}

macro_rules! sizes {
    ($($name:ident: $length:literal [$($number:literal)*];)*) => {$(
        #[test]
        fn $name() {
            ufunc!(
                const ROWS: [(f32, i32, u64, f64); $length] =
                    [$(($number as f32 / 3.0, -$number, $number * 0x1_0000_0003, $number as f64 / 7.0)),*];

                #[types]
                fn row(index: u32) -> (f32, i32, u64, f64) {
                    ROWS[index as usize]
                }
            );
            let numbers = || indices().map(|index| index.min($length - 1) + 1);
            let expected = [
                column(numbers().map(|n| n as f32 / 3.0)),
                column(numbers().map(|n| -(n as i32))),
                column(numbers().map(|n| u64::from(n) * 0x1_0000_0003)),
                column(numbers().map(|n| f64::from(n) / 7.0)),
            ];
            assert_everywhere(row::UFUNC, &[column(indices())], &expected);
        }
    )*};
}

sizes! {
    three: 3 [1 2 3];
    eight: 8 [1 2 3 4 5 6 7 8];
    nine: 9 [1 2 3 4 5 6 7 8 9];
    sixteen: 16 [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16];
    seventeen: 17 [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17];
    thirty_two: 32 [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32];
}

const NEXT: [u32; 12] = [0, 0, 5, 1, 11, 9, 2, 6, 4, 3, 8, 7];

ufunc!(
    const LINKS: [u32; 12] = [0, 0, 5, 1, 11, 9, 2, 6, 4, 3, 8, 7];

    fn follow(index: u32) -> u32 {
        LINKS[index as usize]
    }

    #[types]
    fn chain(index: u32, #[param] fixed: u32) -> u32 {
        if rare(index == 64) {
            return follow(4) + 1000;
        }
        let twice = LINKS[follow(index) as usize];
        if index % 2 == 0 {
            return twice + LINKS[fixed as usize];
        }
        100 * LINKS[twice as usize]
    }

    #[types]
    fn steps_to_zero(index: u32) -> u32 {
        let (mut at, mut steps) = (index, 0);
        while at != 0 {
            at = if steps % 2 == 0 { LINKS[at as usize] } else { follow(at) };
            steps += 1;
        }
        steps
    }

    #[types]
    fn cubes(x: f32, #[param] count: u32) -> f32 {
        let mut sum = x.powf(3.0);
        for step in 0..count {
            sum += (x + step as f32).powf(3.0);
        }
        sum
    }
);

fn next(index: u32) -> u32 {
    NEXT[index.min(11) as usize]
}

#[test]
fn a_lookup_can_depend_on_another_across_calls_and_branches() {
    let expected = indices().map(|index| match index {
        64 => next(4) + 1000,
        _ if index % 2 == 0 => next(next(index)) + next(7),
        _ => 100 * next(next(next(index))),
    });
    let fixed = [("fixed", 7_u32.into())];
    assert_everywhere_with(chain::UFUNC, &[column(indices())], &fixed, &[column(expected)]);
}

#[test]
fn a_loop_can_look_up() {
    let path = |index| std::iter::successors(Some(index), |&at| Some(next(at)));
    let expected = indices().map(|index| path(index).take_while(|&at| at != 0).count() as u32);
    assert_everywhere(steps_to_zero::UFUNC, &[column(indices())], &[column(expected)]);
}

#[test]
fn a_method_that_looks_up_works_in_and_around_a_loop() {
    let bases = || (-60..60_i8).map(f32::from);
    let expected = bases().map(|x| [x, x, x + 1.0, x + 2.0].map(|x| x * x * x).iter().sum::<f32>());
    let count = [("count", 3_u32.into())];
    assert_everywhere_with(cubes::UFUNC, &[column(bases())], &count, &[column(expected)]);
}
