//! Every route by which a value changes dtype gives the same bits.

use ufunc_runtime::DType::*;
use ufunc_runtime::{
    Array, ArrayRef, Casting, Complex, CpuLevel, DType, Device, Options, Scalar, astype, bf16, f16,
    set_cpu_level,
};

use crate::Outcome;

/// The elements as text, in which all NaNs look alike.
fn exactly(array: &ArrayRef) -> Vec<String> {
    let real = array.astype(C128).unwrap().to_vec::<Complex<f64>>().unwrap();
    let whole = array.astype(U64).unwrap().to_vec::<u64>().unwrap();
    real.iter().zip(whole).map(|value| format!("{value:?}")).collect()
}

/// Values at which a second rounding, a wrap or a saturation would show.
const FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    -1.5,
    255.9,
    65519.999999,
    1e10,
    -1e19,
    1e300,
    2.9802322387695326e-8,
    1.0004882812500002,
    1.0039062500000002,
    1e-42,
    f64::NEG_INFINITY,
    f64::NAN,
];
const INTEGERS: [i64; 8] =
    [1, -1, 300, 2049, (1 << 24) + (1 << 16) + 1, (1 << 60) + (1 << 36) + 1, i64::MIN, i64::MAX];

#[test]
fn casts_on_load_and_on_store_equal_astype() -> Outcome {
    let seeds =
        [Array::from_vec(FLOATS.to_vec(), &[14])?, Array::from_vec(INTEGERS.to_vec(), &[8])?];
    for (seed, &from) in
        seeds.iter().flat_map(|seed| DType::ALL.iter().map(move |from| (seed, from)))
    {
        let source = seed.astype(from)?;
        for &to in DType::ALL {
            let expected = exactly(&source.astype(to).unwrap());
            let loaded = astype::with(&source).options(Options::new().signature([to, to]));
            assert_eq!(
                exactly(&loaded.casting(Casting::Unsafe).run().unwrap()),
                expected,
                "{from} to {to}"
            );
            let mut stored = Array::zeros(seed.shape(), to, &Device::cpu())?;
            astype::with(seed).dtype(from).casting(Casting::Unsafe).run_into(&mut stored)?;
            assert_eq!(exactly(&stored), expected, "{from} to {to}");
        }
    }
    Ok(())
}

#[test]
fn scalars_convert_as_arrays_do() -> Outcome {
    let floats = FLOATS.map(|value| (Scalar::typed(value), Array::from_vec(vec![value], &[])));
    let integers = INTEGERS.map(|value| (Scalar::typed(value), Array::from_vec(vec![value], &[])));
    for (scalar, array) in floats.into_iter().chain(integers) {
        let array = array?;
        for &to in DType::ALL {
            let call = astype::with(scalar).options(Options::new().signature([to, to]));
            let converted = call.casting(Casting::Unsafe).run()?;
            assert_eq!(
                exactly(&converted),
                exactly(&array.astype(to).unwrap()),
                "{scalar} to {to}"
            );
        }
    }
    Ok(())
}

#[test]
fn half_precision_widens_and_rounds_as_the_half_crate_does() -> Outcome {
    macro_rules! check {
        ($half:ty) => {
            let halves = Vec::from_iter((0..=u16::MAX).step_by(3).map(<$half>::from_bits));
            let widened = astype::with(&halves).dtype(F32).run()?.into_vec::<f32>()?;
            let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
            assert!(widened.iter().zip(&halves).all(|(&wide, half)| same(wide, half.to_f32())));

            let tie = 1 << (f32::MANTISSA_DIGITS - <$half>::MANTISSA_DIGITS - 1);
            let near_ties = widened.iter().flat_map(|wide| {
                [tie - 1, tie, tie + 1].map(|extra| f32::from_bits(wide.to_bits() + extra))
            });
            let (singles, mut rounded) =
                (Vec::from_iter(near_ties), vec![<$half>::ZERO; 3 * halves.len()]);
            astype::with(&singles).dtype(F32).run_into(&mut rounded)?;
            assert!(
                singles
                    .iter()
                    .zip(rounded)
                    .all(|(&single, half)| same(half.to_f32(), <$half>::from_f32(single).to_f32()))
            );
        };
    }
    for &level in CpuLevel::supported() {
        set_cpu_level(level);
        check!(f16);
        check!(bf16);
    }
    Ok(())
}

#[test]
fn casting_rules_are_numpys() {
    // One row per source and one column per target, in the order of `DType::ALL`: `s` is safe and
    // `k` the same kind. All but the row and column of `bf16` are from `numpy.can_cast`.
    let table = [
        "sssssssssssssss",
        ".s.s.s.s.ssssss",
        ".ksssssssssssss",
        ".k.s.s.s.kkssss",
        ".kkkssssskkssss",
        ".k.k.s.s.kkksks",
        ".kkkkkssskkksks",
        ".k.k.k.s.kkksks",
        ".kkkkkkkskkksks",
        ".........skssss",
        ".........ksssss",
        ".........kkssss",
        ".........kkksks",
        ".............ss",
        ".............ks",
    ];
    for (row, &from) in table.iter().zip(DType::ALL) {
        for (mark, &to) in row.chars().zip(DType::ALL) {
            assert_eq!(Casting::Safe.allows(from, to), mark == 's', "{from} to {to}");
            assert_eq!(Casting::SameKind.allows(from, to), mark != '.', "{from} to {to}");
        }
    }
}
