//! Counting, shifting and rearranging bits.

use crate::ufunc;

ufunc!(
    /// The number of clear bits.
    #[helper(T = [int])]
    pub fn count_zeros<T>(x: T) -> u32 {
        (!x).count_ones()
    }

    /// The number of set bits above the highest clear one.
    #[helper(T = [int])]
    pub fn leading_ones<T>(x: T) -> u32 {
        (!x).leading_zeros()
    }

    /// The number of set bits below the lowest clear one.
    #[helper(T = [int])]
    pub fn trailing_ones<T>(x: T) -> u32 {
        (!x).trailing_zeros()
    }

    /// A left shift by `count` modulo the width.
    #[helper(T = [int])]
    pub fn wrapping_shl<T>(x: T, count: u32) -> T {
        x << (count & (T::BITS - 1))
    }

    /// A right shift by `count` modulo the width.
    #[helper(T = [int])]
    pub fn wrapping_shr<T>(x: T, count: u32) -> T {
        x >> (count & (T::BITS - 1))
    }

    /// A left shift whose lost bits return on the right.
    #[helper(T = [int])]
    pub fn rotate_left<T>(x: T, count: u32) -> T {
        let bits = x.cast_unsigned();
        (wrapping_shl(bits, count) | wrapping_shr(bits, count.wrapping_neg())) as T
    }

    /// A right shift whose lost bits return on the left.
    #[helper(T = [int])]
    pub fn rotate_right<T>(x: T, count: u32) -> T {
        rotate_left(x, count.wrapping_neg())
    }

    /// The bytes in the opposite order.
    #[helper(T = [int])]
    pub fn swap_bytes<T>(x: T) -> T {
        let bytes = swap_neighbours(x, 8, 0x00ff_00ff_00ff_00ff_u64 as T);
        let pairs = swap_neighbours(bytes, 16, 0x0000_ffff_0000_ffff_u64 as T);
        swap_neighbours(pairs, 32, 0x0000_0000_ffff_ffff_u64 as T)
    }

    /// The bits in the opposite order.
    #[helper(T = [int])]
    pub fn reverse_bits<T>(x: T) -> T {
        let bits = swap_neighbours(x, 1, 0x5555_5555_5555_5555_u64 as T);
        let pairs = swap_neighbours(bits, 2, 0x3333_3333_3333_3333_u64 as T);
        swap_bytes(swap_neighbours(pairs, 4, 0x0f0f_0f0f_0f0f_0f0f_u64 as T))
    }

    // Exchanges each field of `width` bits in `mask` with the one above it, if `T` has room for two.
    fn swap_neighbours<T>(x: T, width: u32, mask: T) -> T {
        if width < T::BITS { ((x & mask) << width) | ((x >> width) & mask) } else { x }
    }
);
