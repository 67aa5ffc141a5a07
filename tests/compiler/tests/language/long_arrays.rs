//! Constant and local arrays up to the stated limit. Plain Rust is the reference.

use runtime::{Complex, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};

use crate::fragments::assert_ir_is_faithful;

/// Calls `$then!` with `$arguments` and the numbers below `2^n`, given `[0]` and the powers of two
/// below that, in falling order.
macro_rules! counting {
    ($then:ident $arguments:tt [$($number:expr),*]) => { $then! { $arguments $($number),* } };
    ($then:ident $arguments:tt [$($number:expr),*] $step:literal $($steps:literal)*) => {
        counting! { $then $arguments [$($number, $number + $step),*] $($steps)* }
    };
}

/// Indices on both sides of every table's end. Those past it read the last element.
fn indices() -> impl Iterator<Item = u32> {
    (0..4100).chain([u32::MAX])
}

fn clamped(length: u32) -> impl Iterator<Item = u32> {
    indices().map(move |index| index.min(length - 1))
}

macro_rules! float_table {
    (($name:ident, $length:literal) $($number:expr),*) => {
        #[test]
        fn $name() {
            ufunc!(
                const TABLE: [f32; $length] = [$($number as f32),*];

                #[types]
                fn look_up(index: u32) -> f32 {
                    TABLE[index as usize]
                }
            );
            let expected = column(clamped($length).map(|index| index as f32));
            assert_everywhere(look_up::UFUNC, &[column(indices())], &[expected]);
            let fragment = look_up::UFUNC.definition().loops[0].code.fragment();
            assert_eq!(fragment.constants.len(), if $length > 64 { $length } else { 0 });
        }
    };
}

counting!(float_table (constant_64, 64) [0] 32 16 8 4 2 1);
counting!(float_table (constant_256, 256) [0] 128 64 32 16 8 4 2 1);
counting!(float_table (constant_512, 512) [0] 256 128 64 32 16 8 4 2 1);
counting!(float_table (constant_1024, 1024) [0] 512 256 128 64 32 16 8 4 2 1);
counting!(float_table (constant_4096, 4096) [0] 2048 1024 512 256 128 64 32 16 8 4 2 1);

macro_rules! tables_of_every_kind {
    (() $($number:expr),*) => {
        ufunc!(
            const ROWS: [(bool, i8, u16, i64, f64); 128] = [$(
                ($number % 3 == 0, -$number as i8, ($number * 500) as u16, $number as i64 * -0x1_0000_0001, $number as f64 / 7.0)
            ),*];
            const TURNS: [Complex<f32>; 128] = [$(Complex::new($number as f32, -0.0)),*];

            #[types]
            fn every_kind(index: u32) -> (bool, i8, u16, i64, f64, Complex<f32>) {
                let (a, b, c, d, e) = ROWS[index as usize];
                (a, b, c, d, e, turn(index))
            }

            fn turn(index: u32) -> Complex<f32> {
                let mut steps = 0;
                while steps < index.min(200) {
                    steps += 1;
                }
                TURNS[steps as usize]
            }
        );
    };
}

counting!(tables_of_every_kind () [0] 64 32 16 8 4 2 1);

#[test]
fn tables_of_several_types_and_functions_share_a_buffer() {
    let rows = || clamped(128);
    let expected = [
        column(rows().map(|row| row % 3 == 0)),
        column(rows().map(|row| -(row as i8))),
        column(rows().map(|row| row as u16 * 500)),
        column(rows().map(|row| i64::from(row) * -0x1_0000_0001)),
        column(rows().map(|row| f64::from(row) / 7.0)),
        column(rows().map(|row| Complex::new(row as f32, -0.0))),
    ];
    assert_everywhere(every_kind::UFUNC, &[column(indices())], &expected);
    assert_ir_is_faithful(every_kind::UFUNC.definition());
}

/// Checks that a body of `x: u32` means what it means in Rust.
macro_rules! as_in_rust {
    ($($name:ident($x:ident) -> $result:ty $body:block)*) => {$(
        mod $name {
            use super::*;

            ufunc!(#[types] fn ours($x: u32) -> $result $body);
            fn reference($x: u32) -> $result $body

            fn inputs() -> impl Iterator<Item = u32> {
                (0..4096).step_by(65)
            }

            #[test]
            fn on_the_cpu() {
                let found = ours(&column(inputs())).unwrap().to_vec::<$result>().unwrap();
                assert_eq!(found, Vec::from_iter(inputs().map(reference)));
            }

            #[test]
            #[ignore = "a software driver can take minutes to compile a long local array"]
            fn everywhere() {
                assert_everywhere(ours::UFUNC, &[column(inputs())], &[column(inputs().map(reference))]);
            }
        }
    )*};
}

as_in_rust! {
    local_zeros_4096(x) -> u32 {
        let mut counts = [0; 4096];
        counts[x as usize] = x + 1;
        counts[4095] + counts[x as usize] + counts[x as usize / 2]
    }

    local_copies_2048(x) -> f32 {
        let mut values = [x as f32; 2048];
        values[x as usize / 2] = -1.5;
        values[2047] + values[x as usize / 3] + values[x as usize / 2]
    }
}
