//! Core axes and assertions, with functions that are written straight in WGSL.

use ufunc_gpu::Restrictions;
use ufunc_kernel::table::{Code, Context, Definition, Fragment, Loop, Profile, RawCode, Status};
use ufunc_plan::DType::{Bool, F32, U8, U32};
use ufunc_plan::job::{Accumulator, Operand, Sink, Source, Start};
use ufunc_plan::{DType, Error, Function, Value};

use crate::support::*;

/// A function of one input and one output, of these dtypes and core shapes.
fn written(
    id: u128,
    dtypes: [DType; 2],
    cores: [&'static [usize]; 2],
    source: &'static str,
) -> Function {
    extern "C-unwind" fn no_kernel(_: &Context, _: *const *mut u8, _: usize) -> Status {
        unreachable!("only a GPU runs it")
    }
    fn leak<T>(value: T) -> &'static T {
        Box::leak(Box::new(value))
    }
    let asserts = source.contains("assertion_failed");
    let fragment = leak(Fragment {
        name: "written",
        source,
        callees: &[],
        primitives: if asserts { &["assertion_failed"] } else { &[] },
        constants: &[],
        uses_f64: false,
        uses_int64: false,
        ir: &[],
        id,
        assertions: if asserts { &[(17, "it must not be zero")] } else { &[] },
    });
    let raw = RawCode {
        kernel: no_kernel,
        in_place: None,
        pairwise_eight: None,
        column_totals: None,
        scan: None,
        scatter: None,
        data: std::ptr::null(),
        fragment,
        profile: Profile { cost: 2, ..Profile::default() },
        inputs: None,
        outputs: None,
        params: None,
    };
    // SAFETY: the kernel reads nothing and writes nothing.
    let code = leak(unsafe { Code::from_raw(raw) });
    let (inputs, outputs) = leak(dtypes).split_at(1);
    let loops = leak([Loop { inputs, outputs, params: &[], identity: None, code }]);
    let like = ufunc_kernel::operators::negative::DEFINITION;
    Function::Loop(
        leak(Definition { name: "written", cores: leak(cores), loops, ..*like }),
        &loops[0],
    )
}

fn with_core(operand: Operand, core: &[(usize, usize)]) -> Operand {
    Operand { core: core.iter().map(|&(len, stride)| (len, stride as isize)).collect(), ..operand }
}

#[test]
fn points_are_loaded_and_stored_in_any_layout() {
    let source = "fn $0$(p: array<f32, 3>) -> array<f32, 3> { return array(p[1], p[2], -p[0]); }";
    let turn = written(1, [F32; 2], [&[3]; 2], source);
    for (gpu, len) in devices().iter().flat_map(|gpu| [1, 21, 20_001].map(|len| (gpu, len))) {
        let values = noise(3 * len, 9);
        for [from, to] in [[[3, 1], [3, 1]], [[1, len], [3, 1]], [[3, 1], [1, len]]] {
            let [input, output] = [(0, from), (1, to)]
                .map(|(slot, [step, part])| [with_core(floats(slot, &[step]), &[(3, part)])]);
            let mut expected = vec![5.0; 3 * len + 9];
            let out = upload(gpu, &expected);
            gpu.run(
                &[job(turn.clone(), &[len], &input, &output, Sink::Store)],
                &[&upload(gpu, &values), &out],
            )
            .unwrap();
            for (point, part) in (0..len).flat_map(|point| (0..3).map(move |part| (point, part))) {
                let value = values[point * from[0] + (part + 1) % 3 * from[1]];
                expected[point * to[0] + part * to[1]] = if part == 2 { -value } else { value };
            }
            assert!(
                read::<f32>(&out, expected.len()) == expected,
                "{len} points, {from:?} to {to:?}"
            );
        }
    }
}

#[test]
fn small_matrices_are_cast_and_reduced() {
    let source =
        "fn $0$(m: array<u32, 4>) -> u32 { return m[0] + 2u * m[1] + 3u * m[2] + 4u * m[3]; }";
    let weigh = written(2, [U32; 2], [&[2, 2], &[]], source);
    let bytes = Vec::from_iter((0..400_000_u32).map(|n| (n * 7 % 251) as u8));
    for gpu in devices() {
        // The matrices are as they are stored, and then transposed.
        for (core, weights) in [([(2, 2), (2, 1)], [1, 2, 3, 4]), ([(2, 1), (2, 2)], [1, 3, 2, 4])]
        {
            let input = [with_core(operand(Source::Memory(0), U8, &[0, 4]), &core)];
            let (output, out) = ([operand(Source::Memory(1), U32, &[0, 0])], zeros(gpu, 1));
            gpu.run(
                &[job(weigh.clone(), &[1, 100_000], &input, &output, reduce([sum(U32)]))],
                &[&upload(gpu, &bytes), &out],
            )
            .unwrap();
            let terms = bytes
                .iter()
                .zip(weights.iter().cycle())
                .map(|(&byte, weight)| u32::from(byte) * weight);
            assert_eq!(read::<u32>(&out, 1), [terms.sum::<u32>()]);
        }
    }
}

#[test]
fn only_live_elements_fail_an_assertion() {
    let source = "fn $0$(x: u32) -> u32 { if x == 0u { assertion_failed(17u); } return x; }";
    let nonzero = written(3, [U32; 2], [&[]; 2], source);
    let Some(gpu) = open(Restrictions::default()) else { return };
    // There are zeros after the end, and one at 5.
    let values = Vec::from_iter((0..8192).map(|at| u32::from(at < 5001 && at != 5)));
    let flags = Vec::from_iter(values.iter().map(|&value| value as u8));
    let (input, mask) = (upload(&gpu, &values), upload(&gpu, &flags));
    let started = Accumulator { start: Start::State(vec![Value::default()]), ..sum(U32) };
    let folded = Accumulator { is_reorderable: false, ..started.clone() };
    for (sink, step) in [
        (Sink::Store, 1),
        (reduce([started]), 0),
        (reduce([folded]), 0),
        (Sink::Scan(sum(U32).into()), 1),
    ] {
        let words = |slot, step| [operand(Source::Memory(slot), U32, &[0, step])];
        let whole = job(nonzero.clone(), &[1, 5001], &words(0, 1), &words(1, step), sink);
        let (mut tail, mut masked) = (whole.clone(), whole.clone());
        (tail.shape[1], tail.inputs[0].offset) = (4993, 8);
        masked.mask = Some(operand(Source::Memory(2), Bool, &[0, 1]));
        let masked = (!matches!(whole.sink, Sink::Scan(_))).then_some(masked);
        for (job, fails) in
            [(whole, true), (tail, false)].into_iter().chain(masked.map(|job| (job, false)))
        {
            let out = zeros(&gpu, 5001);
            gpu.run(&[job], &[&input, &out, &mask]).unwrap();
            let outcomes =
                [gpu.submit().and_then(|point| gpu.wait(point)), gpu.read(&out, 0, &mut [0_u32])];
            for outcome in outcomes {
                let is_assertion = matches!(
                    outcome,
                    Err(Error::Assertion { ufunc: "written", text: "it must not be zero", .. })
                );
                assert!(if fails { is_assertion } else { outcome.is_ok() }, "{outcome:?}");
            }
        }
    }
}
