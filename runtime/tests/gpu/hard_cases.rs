//! Floats on which nearly exact arithmetic goes wrong.

use fastrand::Rng;
use ufunc_runtime::{Array, DType};

/// A binary format, whose values are handled as bits.
#[derive(Clone, Copy)]
pub struct Format {
    dtype: DType,
    fraction_bits: u32,
    bias: i64,
}

pub const F32: Format = Format { dtype: DType::F32, fraction_bits: 23, bias: 127 };
pub const F64: Format = Format { dtype: DType::F64, fraction_bits: 52, bias: 1023 };

impl Format {
    /// Three operands: all triples of special values, then `count` seeded cases.
    pub fn triples(self, count: usize) -> [Array; 3] {
        let special = self.special();
        let n = special.len();
        let mut cases: Vec<_> =
            (0..n * n * n).map(|i| [i / n / n, i / n % n, i % n].map(|i| special[i])).collect();
        let mut rng = Rng::with_seed(1);
        cases.extend((0..count).map(|_| self.case(&mut rng)));
        [0, 1, 2].map(|operand| self.array(cases.iter().map(|case| case[operand])))
    }

    /// Three operands that are zero or within 2^±20, so that flushing cannot matter.
    pub fn moderate_triples(self, count: usize) -> [Array; 3] {
        let mut rng = Rng::with_seed(2);
        let mut value = || match rng.i64(-22..20) {
            -22 => self.number(&mut rng, 0) & self.sign(),
            -21 => {
                self.exact(2 * self.bias + 1, rng.u64(0..2))
                    | self.number(&mut rng, 0) & self.sign()
            }
            exponent => self.number(&mut rng, exponent),
        };
        [(); 3].map(|()| self.array((0..count).map(|_| value())))
    }

    /// Values around the ends of every integer type and of the narrower floats.
    pub fn conversions(self, count: usize) -> Array {
        let mut rng = Rng::with_seed(3);
        let seeded = (0..count).map(|index| {
            let exponent = rng.i64([-27..66, -152..-120, 125..130][index % 3].clone());
            self.number(&mut rng, exponent)
        });
        self.array(self.special().into_iter().chain(seeded))
    }

    fn case(self, rng: &mut Rng) -> [u64; 3] {
        let (bias, digits) = (self.bias, i64::from(self.fraction_bits) + 1);
        let near = |rng: &mut Rng, exponent: i64| exponent + rng.i64(-digits - 3..digits + 3);
        let edge = [-bias, -bias, bias, 0][rng.usize(..4)];
        let (result, first) = (near(rng, edge), rng.i64(-bias - digits..=bias));
        let exponents = match rng.u8(..6) {
            0 => return [(); 3].map(|()| rng.u64(..)),
            1 => return self.hard_quotient(rng, first, first - result),
            2 => [result, near(rng, result), near(rng, result)],
            3 => [first, first - result, result],
            // An addend that is close to the product, or so small that it only breaks a tie.
            _ => [
                first,
                result - first,
                [result, near(rng, result), near(rng, result - 2 * digits), -bias - 2]
                    [rng.usize(..4)],
            ],
        };
        let [a, b, c] = exponents.map(|exponent| self.number(rng, exponent));
        [a, b, if rng.u8(..8) == 0 { self.product(a, b) ^ self.sign() ^ rng.u64(..2) } else { c }]
    }

    /// A quotient that is as close to a tie as its divisor allows.
    fn hard_quotient(
        self,
        rng: &mut Rng,
        dividend_exponent: i64,
        divisor_exponent: i64,
    ) -> [u64; 3] {
        let modulus = 4_u128 << self.fraction_bits;
        let divisor = u128::from(self.fraction(rng) | 1 << self.fraction_bits | 1);
        let newton = |inverse: u128, _| {
            inverse.wrapping_mul(2_u128.wrapping_sub(divisor.wrapping_mul(inverse)))
        };
        let residue = (0..5).fold(divisor, newton).wrapping_mul(2 * rng.u128(..4) + 1) % modulus;
        let dividend = ((divisor * residue.max(modulus - residue) + 7) / modulus) as u64;
        let dividend = dividend << (self.fraction_bits - dividend.ilog2());
        let field = |exponent: i64| (exponent + self.bias).clamp(1, 2 * self.bias);
        [
            self.exact(field(dividend_exponent), dividend),
            self.exact(field(divisor_exponent), divisor as u64),
            0,
        ]
    }

    fn special(self) -> Vec<u64> {
        let (top, all) = (2 * self.bias, u64::MAX);
        let parts = [
            (0, 0),
            (0, 1),
            (0, all),
            (1, 0),
            (self.bias - 1, 0),
            (self.bias - 1, all),
            (self.bias, 0),
            (top, all),
            (top + 1, 0),
            (top + 1, all),
        ];
        parts
            .map(|(field, fraction)| self.exact(field, fraction))
            .into_iter()
            .flat_map(|bits| [bits, bits | self.sign()])
            .collect()
    }

    /// A number of either sign near 2^`exponent`, or at the end of the range.
    fn number(self, rng: &mut Rng, exponent: i64) -> u64 {
        let field = (exponent + self.bias).min(2 * self.bias);
        let mantissa = self.fraction(rng) | 1 << self.fraction_bits;
        let shift = (1 - field).clamp(0, self.fraction_bits.into());
        self.exact(field.max(0), mantissa >> shift) | if rng.bool() { self.sign() } else { 0 }
    }

    /// Long runs of equal bits make ties and carries.
    fn fraction(self, rng: &mut Rng) -> u64 {
        let cut = rng.u32(..=self.fraction_bits);
        let bits = match rng.u8(..5) {
            0 => rng.u64(..) << cut,
            1 => !(rng.u64(..) << cut),
            2 => 1 << cut | rng.u64(..4),
            3 => !(1 << cut | rng.u64(..4)),
            _ => rng.u64(..),
        };
        self.exact(0, bits)
    }

    fn exact(self, field: i64, fraction: u64) -> u64 {
        (field as u64) << self.fraction_bits | fraction & ((1 << self.fraction_bits) - 1)
    }

    fn sign(self) -> u64 {
        1 << (8 * self.dtype.size() - 1)
    }

    fn product(self, a: u64, b: u64) -> u64 {
        match self.dtype {
            DType::F32 => (f32::from_bits(a as u32) * f32::from_bits(b as u32)).to_bits().into(),
            _ => (f64::from_bits(a) * f64::from_bits(b)).to_bits(),
        }
    }

    fn array(self, bits: impl Iterator<Item = u64>) -> Array {
        let bits: Vec<u64> = bits.collect();
        match self.dtype {
            DType::F32 => Array::from_vec(
                bits.iter().map(|&bits| f32::from_bits(bits as u32)).collect(),
                &[bits.len()],
            ),
            _ => Array::from_vec(
                bits.iter().map(|&bits| f64::from_bits(bits)).collect(),
                &[bits.len()],
            ),
        }
        .unwrap()
    }
}

/// Two's complement integers with long runs of equal bits, of every length and both signs.
pub fn integers(rng: &mut Rng, count: usize) -> Vec<u64> {
    let mut integer = || {
        let runs = (0..rng.u8(..4)).fold(0, |bits, _| bits ^ u64::MAX << rng.u32(..64));
        let bits = if rng.u8(..4) == 0 { rng.u64(..) } else { runs ^ rng.u64(..2) };
        if rng.bool() { bits } else { ((bits as i64) >> rng.u32(..64)) as u64 }
    };
    (0..count).map(|_| integer()).collect()
}
