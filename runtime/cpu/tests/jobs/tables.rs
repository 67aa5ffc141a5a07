//! Kernels written by hand, with core axes and with an assertion.

use fastrand::Rng;
use ufunc_kernel::table::{
    Code, Context, Definition, Fragment, Kernel, Loop, Profile, RawCode, Status,
};
use ufunc_plan::job::{Accumulator, Failure, Operand, Reduce, Sink, Start};
use ufunc_plan::{DType, Error, Function, Job, Value};

use crate::formula::{lean, of_f32};
use crate::memory::{Memory, offset_of, random_shape};

const NEGATIVE: u32 = 77;

/// A function from `f32` to `f32`, whose operands have `cores`.
fn function(kernel: Kernel, cores: &'static [&'static [usize]]) -> Function {
    let model = lean::DEFINITION.loops[0].code.fragment();
    let fragment =
        Box::leak(Box::new(Fragment { assertions: &[(NEGATIVE, "it is negative")], ..*model }));
    let raw = RawCode {
        kernel,
        in_place: None,
        pairwise_eight: None,
        column_totals: None,
        scan: None,
        scatter: None,
        data: std::ptr::null(),
        fragment,
        profile: Profile { cost: 10, defers: false, needs_fma: false },
        inputs: None,
        outputs: None,
        params: None,
    };
    // SAFETY: each kernel here suits the cores that it comes with.
    let code = Box::leak(Box::new(unsafe { Code::from_raw(raw) }));
    let loops = Vec::leak(vec![Loop {
        inputs: &[DType::F32],
        outputs: &[DType::F32],
        params: &[],
        identity: None,
        code,
    }]);
    let definition =
        Definition { name: "by_hand", inputs: &["x"], cores, loops, ..*lean::DEFINITION };
    Function::Loop(Box::leak(Box::new(definition)), &loops[0])
}

/// (2, 3) -> (3): the second row less twice the first.
unsafe extern "C-unwind" fn difference(
    _: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    for index in 0..len {
        // SAFETY: the conditions of a kernel.
        unsafe {
            let [a, b] = *(*operands).cast::<[[f32; 3]; 2]>().add(index);
            (*operands.add(1))
                .cast::<[f32; 3]>()
                .add(index)
                .write([0, 1, 2].map(|at| b[at] - 2.0 * a[at]));
        }
    }
    Status::OK
}

unsafe extern "C-unwind" fn checked_root(
    _: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    for index in 0..len {
        // SAFETY: the conditions of a kernel.
        unsafe {
            let x = *(*operands).cast::<f32>().add(index);
            if x < 0.0 {
                return Status(NEGATIVE);
            }
            (*operands.add(1)).cast::<f32>().add(index).write(x.sqrt());
        }
    }
    Status::OK
}

/// `whole`, with its last axes as the core shape `core`.
fn with_core(whole: &Operand, core: &[usize]) -> Operand {
    let (strides, inner) = whole.strides.split_at(whole.strides.len() - core.len());
    Operand {
        strides: strides.into(),
        core: core.iter().copied().zip(inner.iter().copied()).collect(),
        ..whole.clone()
    }
}

#[test]
fn core_axes_take_any_strides_casts_and_masks() {
    let map = function(difference, &[&[2, 3], &[3]]);
    for seed in 0..90 {
        let (mut rng, mut memory) = (Rng::with_seed(seed), Memory::default());
        let shape =
            random_shape(&mut rng, 1 + seed as usize % 2, [30, 3_000, 20_000][seed as usize % 3]);
        let [from, to] =
            [0, 1].map(|_| [DType::F32, DType::F32, DType::F16, DType::F64][rng.usize(0..4)]);
        let input = memory.random(&mut rng, from, &[&shape, &[2, 3][..]].concat(), |rng, axis| {
            axis < shape.len() && rng.u8(0..6) == 0
        });
        let output = memory.random(&mut rng, to, &[&shape, &[3][..]].concat(), |_, _| false);
        let mut job = Job { shape: shape[..].into(), ..Job::new("test", map.clone()) };
        job.inputs.push(with_core(&input, &[2, 3]));
        job.outputs.push(with_core(&output, &[3]));
        job.mask = (rng.u8(0..3) == 0).then(|| memory.mask(&mut rng, &shape));
        let mut expected = memory.clone();
        let is_selected = |&index: &usize| {
            job.mask.as_ref().is_none_or(|mask| memory.get(mask, &shape, index) != 0.0)
        };
        let (of_input, of_output) = ([&shape, &[2, 3][..]].concat(), [&shape, &[3][..]].concat());
        for (index, at) in
            (0..job.len()).filter(is_selected).flat_map(|index| [0, 1, 2].map(|at| (index, at)))
        {
            let [a, b] = [0, 3].map(|row| memory.get(&input, &of_input, 6 * index + row + at));
            expected.set(&output, &of_output, 3 * index + at, b - 2.0 * a);
        }
        memory.check(&[job], &expected, seed);
    }
}

#[test]
fn an_assertion_fails_the_job_unless_it_is_masked_out() {
    let map = function(checked_root, &[&[], &[]]);
    for (seed, shape) in (0..18).zip([[1, 5], [7, 300], [700, 1_000]].into_iter().cycle()) {
        let (mut rng, mut memory) = (Rng::with_seed(seed), Memory::default());
        let (input, mask) = (
            memory.dense(&mut rng, DType::F32, &shape),
            memory.dense(&mut rng, DType::Bool, &shape),
        );
        let share = [0.02, 0.9][seed as usize % 2];
        for index in 0..shape[0] * shape[1] {
            let is_selected = index > 0 && rng.f32() < share;
            memory.set_at(&input, index, if is_selected { 4.0 } else { -1.0 });
            memory.set_at(&mask, index, is_selected.into());
        }
        let mut job = Job {
            shape: shape[..].into(),
            mask: Some(mask.clone()),
            ..Job::new("test", map.clone())
        };
        job.inputs.push(input);
        let is_store = seed < 6;
        job.outputs.push(memory.strided(
            &mut rng,
            DType::F32,
            &shape,
            0,
            &[shape[1] as isize, is_store.into()],
        ));
        if !is_store {
            let zero = vec![Value::new(0_f32)];
            let combine = of_f32(ufunc_kernel::operators::add::DEFINITION).into();
            let (start, filler) = (Start::State(zero.clone()), (seed < 12).then_some(zero));
            let accumulators =
                vec![Accumulator { combine, finish: None, is_reorderable: true, start, filler }];
            (job.outer, job.sink) = (1, Sink::Reduce(Reduce { accumulators, segments: None }));
        }
        let (mut expected, output) = (memory.clone(), &job.outputs[0]);
        (0..shape[0])
            .filter(|_| !is_store)
            .for_each(|line| expected.set(output, &shape, line * shape[1], 0.0));
        for index in (0..job.len()).filter(|&index| memory.get_at(&mask, index) != 0.0) {
            let offset = offset_of(output, &shape, index);
            expected.set_at(
                output,
                offset,
                2.0 + if is_store { 0.0 } else { expected.get_at(output, offset) },
            );
        }
        memory.check(std::slice::from_ref(&job), &expected, seed);

        memory.set_at(&mask, 0, 1.0);
        let failure = memory.run(&[job]).unwrap_err();
        assert!(matches!(
            failure,
            Failure::Failed(Error::Assertion { ufunc: "by_hand", text: "it is negative", .. })
        ));
    }
}
