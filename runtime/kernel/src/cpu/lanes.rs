//! What the generated form of a function with loops or lookups needs. It computes a batch of lanes at once.

pub use super::levels::Supported;
pub use super::permute::{permute_32, permute_64};

/// The elements in a batch. With fewer, a trip of a short loop waits for the one before it. With
/// more, more lanes idle while the slowest finishes.
pub const LANES: usize = 32;

macro_rules! flags {
    ($($name:ident: $bits:ident),*) => {$(
        /// A `bool` as wide as a lane, which is how vector comparisons give and take it.
        #[derive(Clone, Copy)]
        #[repr($bits)]
        pub enum $name {
            /// `false`.
            Clear = 0,
            /// `true`.
            Set = -1,
        }

        impl $name {
            /// The flag for `value`.
            #[inline(always)]
            pub fn new(value: bool) -> $name {
                if value { $name::Set } else { $name::Clear }
            }

            /// 0 or 1, for joining all lanes with `|`. LLVM would turn an `|` of all ones into
            /// selections, which it does not vectorise.
            #[inline(always)]
            pub fn bit(value: bool) -> $bits {
                value as $bits
            }

            /// Its `bool`.
            #[inline(always)]
            pub fn is_set(self) -> bool {
                (self as $bits) < 0
            }
        }
    )*};
}

flags!(Flag32: i32, Flag64: i64);

/// As [`lookup`](super::lookup::lookup), but every lane loads, which takes no branches where there is
/// no masked gather. `zero` stands in for an empty table.
#[inline(always)]
pub fn lookup<S: Copy>(table: &[S], zero: &'static [S; 1], index: u32) -> S {
    let table = if table.is_empty() { zero } else { table };
    // SAFETY: the table has an element, and the index is at most that of the last.
    unsafe { *table.get_unchecked(index.min((table.len() - 1) as u32) as usize) }
}

/// One lane's array, of which each element has a column.
#[inline(always)]
pub fn row<T: Copy, const N: usize>(columns: &[[T; LANES]; N], lane: usize) -> [T; N] {
    let mut row = [columns[0][lane]; N];
    for at in 1..N {
        row[at] = columns[at][lane];
    }
    row
}

/// The inverse of [`row`].
#[inline(always)]
pub fn set_row<T: Copy, const N: usize>(columns: &mut [[T; LANES]; N], lane: usize, row: [T; N]) {
    for at in 0..N {
        columns[at][lane] = row[at];
    }
}
