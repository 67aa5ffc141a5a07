//! The generator against its authors' answers, and the distributions against their definitions.

use ufunc_tests::{Case, Failures, Value, array};
use ufuncs::{Arange, DType, Device, Error, random_bits, random_normal, random_uniform, ufunc};

const SEED: u64 = 0x0123_4567_89AB_CDEF;

ufunc!(
    use ufuncs::{philox4x32, random_uniform};

    #[types]
    fn block(a: u32, b: u32, c: u32, d: u32, low: u32, high: u32) -> (u32, u32, u32, u32) {
        let words = philox4x32([a, b, c, d], [low, high]);
        (words[0], words[1], words[2], words[3])
    }

    #[types]
    fn coin(toss: u32, #[param] seed: u64) -> bool {
        let chance: f32 = random_uniform(toss, seed);
        chance < 0.5
    }
);

#[test]
fn philox_gives_the_answers_of_random123() {
    // A counter, a key and the result.
    #[rustfmt::skip]
    let rows: [[u32; 10]; 3] = [
        [0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [!0, !0, !0, !0, !0, !0, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [
            0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0,
            0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1,
        ],
    ];
    let column = |at: usize| array(DType::U32, &rows.map(|row| Value::Int(row[at].into())));
    let expected = Vec::from_iter((6..10).map(column));
    let case = Case::new(block::UFUNC, (0..6).map(column).collect());
    case.check(&expected, 0, &mut Failures::default());
}

#[test]
fn bits_are_the_first_two_words() -> Result<(), Error> {
    for counter in [0, 7, u32::MAX.into(), 0xFEDC_BA98_7654_3210_u64] {
        let halves = |x: u64| (x as u32, (x >> 32) as u32);
        let ((a, b), key) = (halves(counter), halves(SEED));
        let (low, high, ..) = block::scalar(a, b, 0, 0, key.0, key.1);
        let expected = u64::from(high) << 32 | u64::from(low);
        assert_eq!(random_bits(&[counter], SEED)?.to_vec::<u64>()?, [expected]);
        let narrow = random_bits::with(&[counter], SEED).dtype(DType::U32).run()?;
        assert_eq!(narrow.to_vec::<u32>()?, [low]);
        if b == 0 {
            assert_eq!(random_bits(&[a], SEED)?.to_vec::<u64>()?, [expected]);
        }
    }
    Ok(())
}

#[test]
fn uniform_numbers_are_the_leading_bits() -> Result<(), Error> {
    let counter = || Arange::new(&[5000], DType::U32);
    let bits = random_bits(counter(), SEED)?.to_vec::<u64>()?;
    for (dtype, digits) in [(DType::F64, 53), (DType::F32, 24), (DType::F16, 11), (DType::BF16, 8)]
    {
        let found = random_uniform::with(counter(), SEED).dtype(dtype).run()?;
        let expected = bits.iter().map(|bits| (bits >> (64 - digits)) as f64 / 2_f64.powi(digits));
        assert_eq!(found.astype(DType::F64)?.to_vec::<f64>()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn normal_numbers_are_quantiles_of_the_bits() -> Result<(), Error> {
    let counter = || Arange::new(&[5000], DType::U64).start(1_u64 << 40);
    let uniform = random_uniform(counter(), SEED)?.to_vec::<f64>()?;
    for (dtype, tolerance) in [(DType::F64, 1e-15), (DType::F32, 2e-7)] {
        let normal = random_normal::with(counter(), SEED).dtype(dtype).run()?;
        let found = ufuncs::ndtr(&normal.astype(DType::F64)?)?.to_vec::<f64>()?;
        assert!(found.iter().zip(&uniform).all(|(a, b)| (a - b).abs() < tolerance), "{dtype}");
    }
    Ok(())
}

#[test]
fn other_kernels_draw_the_same_numbers() -> Result<(), Error> {
    let counter = || Arange::new(&[300], DType::U32);
    let expected = ufuncs::less(random_uniform(counter(), SEED)?, 0.5)?.to_vec::<bool>()?;
    for device in [Device::cpu()].into_iter().chain(ufunc_tests::gpu()) {
        let tosses = coin::with(counter(), SEED).device(&device).strict().run()?;
        assert_eq!(tosses.to_vec::<bool>()?, expected);
    }
    Ok(())
}
