//! Listing a program's calls: those of functions, and the conversions around them.

use std::iter::zip;
use std::ops::Range;
use std::ptr;

use smallvec::SmallVec;
use ufunc_kernel::cast;
use ufunc_kernel::table::{Definition, Kernel, Loop, RawParam};
use ufunc_plan::function::{Origin, Wire};
use ufunc_plan::job::{Closure, Param};
use ufunc_plan::{DType, Function, Value};

use crate::raw::{Block, Scratch, halves};

/// A value in a [`Builder`].
#[derive(Clone, Copy, PartialEq)]
pub struct Node(pub(super) u32);

pub type Nodes = SmallVec<[Node; 16]>;

pub(super) struct Variable<'s> {
    pub size: usize,
    /// Where it is, if it is the same for every element.
    pub element: Option<Block<'s>>,
    /// The step that makes it, and the last that reads it for each element.
    pub made_by: Option<u32>,
    pub last_use: Option<u32>,
    pub port: Option<u32>,
    pub register: *mut u8,
}

pub(super) struct Step {
    pub kernel: Kernel,
    pub in_place: Option<Kernel>,
    pub params: *const RawParam,
    pub data: *const (),
    /// Its part of [`Builder::operands`], and how many of those are inputs.
    pub operands: Range<usize>,
    pub inputs: usize,
    pub is_uniform: bool,
}

/// Nodes that do not suit a function are a bug in the caller, and panic.
pub struct Builder<'s> {
    pub(super) scratch: &'s Scratch<'s>,
    pub(super) variables: SmallVec<[Variable<'s>; 36]>,
    pub(super) steps: SmallVec<[Step; 24]>,
    pub(super) operands: SmallVec<[Node; 96]>,
    /// Each input, with the index of the result that may be stored over it.
    pub(super) inputs: SmallVec<[(Node, Option<usize>); 8]>,
    pub(super) is_composed: bool,
}

impl<'s> Builder<'s> {
    #[inline]
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        // Made one by one, since a tuple of them would be copied whole.
        Builder {
            scratch,
            variables: SmallVec::new(),
            steps: SmallVec::new(),
            operands: SmallVec::new(),
            inputs: SmallVec::new(),
            is_composed: false,
        }
    }

    /// Declares the next input port, with elements of `size` bytes.
    #[inline]
    pub fn input(&mut self, size: usize, alias: Option<usize>) -> Node {
        let node = self.declare(size, None, None);
        self.variables[node.0 as usize].port = Some(self.inputs.len() as u32);
        self.inputs.push((node, alias));
        node
    }

    /// An input port for each of `dtypes`, as it is held.
    pub fn held_inputs(&mut self, dtypes: impl IntoIterator<Item = DType>) -> Nodes {
        dtypes.into_iter().map(|dtype| self.input(dtype.held().size(), None)).collect()
    }

    /// The first element of `element`, for every element.
    #[inline]
    pub fn uniform(&mut self, element: Block<'s>) -> Node {
        self.declare(element.size(), Some(element.slice(0..1)), None)
    }

    /// `value`, in the held type of `dtype`, for every element.
    #[inline]
    pub fn constant(&mut self, value: Value, dtype: DType) -> Node {
        self.uniform(self.scratch.constant(value, dtype.held().size()))
    }

    /// Calls `closure`, and appends its results, which are held and not yet rounded.
    #[inline]
    pub fn apply(&mut self, closure: &Closure, inputs: &[Node], results: &mut Nodes) {
        let scratch = self.scratch;
        match &closure.function {
            function if function.is_identity() => results.push(inputs[0]),
            &Function::Loop(definition, selected) => {
                let params = scratch
                    .collect((0..selected.params.len()).map(|index| scratch.param(closure, index)));
                let first = self.call(definition, selected, inputs.iter().copied(), params);
                (first.0..self.variables.len() as u32).for_each(|index| results.push(Node(index)));
            }
            Function::Composed(composition) => {
                self.is_composed = true;
                let (mut firsts, mut numbers, mut passed) =
                    (Nodes::new(), Nodes::new(), Nodes::new());
                const UNSEEN: Node = Node(u32::MAX);
                numbers.resize(closure.params.len(), UNSEEN);
                let mut node = |this: &mut Self, firsts: &[Node], wire: &Wire| match wire.origin {
                    Origin::Input(index) => inputs[index],
                    Origin::Step(step, output) => Node(firsts[step].0 + output as u32),
                    Origin::Param(index) => {
                        if let (UNSEEN, Param::Number(value)) =
                            (numbers[index], closure.params[index])
                        {
                            numbers[index] = this.constant(value, wire.dtype);
                        }
                        numbers[index]
                    }
                };
                for step in &composition.steps {
                    passed.clear();
                    step.inputs.iter().for_each(|wire| passed.push(node(self, &firsts, wire)));
                    let params = scratch
                        .collect(step.params.iter().map(|&index| scratch.param(closure, index)));
                    firsts.push(self.call(
                        step.definition,
                        step.selected,
                        passed.iter().copied(),
                        params,
                    ));
                }
                composition.results.iter().for_each(|wire| results.push(node(self, &firsts, wire)));
            }
        }
    }

    /// Declares the ports of eight states, the eight of each part together, and appends their pairwise
    /// total, from one call. It says whether `closure` has a kernel for that.
    pub fn apply_to_eight(&mut self, closure: &Closure, results: &mut Nodes) -> bool {
        let (scratch, &Function::Loop(_, selected)) = (self.scratch, &closure.function) else {
            return false;
        };
        let Some(kernel) = selected.code.pairwise_eight() else { return false };
        let params =
            scratch.collect((0..selected.params.len()).map(|index| scratch.param(closure, index)));
        let sizes = || selected.outputs.iter().map(|dtype| dtype.held().size());
        let ports =
            Nodes::from_iter(sizes().flat_map(|size| [size; 8]).map(|size| self.input(size, None)));
        let inputs =
            (0..8).flat_map(|state| zip(ports[state..].iter().copied().step_by(8), sizes()));
        let first = self.step(kernel, params.as_ptr(), selected.code.data(), inputs, sizes());
        results.extend((first.0..self.variables.len() as u32).map(Node));
        true
    }

    /// Converts `stored` elements to an input of `dtype`.
    #[inline]
    pub fn load(&mut self, mut node: Node, stored: DType, dtype: DType) -> Node {
        if is_half(stored) {
            node = self.convert(node, halves::widen(stored), [stored, DType::F32]);
        }
        if stored != dtype && stored.held() != dtype {
            self.cast(node, stored, dtype)
        } else {
            node
        }
    }

    /// Rounds a result of `dtype`, and converts it to `stored` elements.
    #[inline]
    pub fn store(&mut self, mut node: Node, dtype: DType, stored: DType) -> Node {
        if is_half(dtype) && stored != dtype {
            node = self.convert(node, halves::narrow(dtype), [DType::F32, dtype]);
            node = self.convert(node, halves::widen(dtype), [dtype, DType::F32]);
        }
        // A `bool` that no kernel has written can be any byte.
        let is_raw = stored == DType::Bool && self.variables[node.0 as usize].made_by.is_none();
        if dtype.held() != stored.held() || is_raw {
            node = self.cast(node, dtype, stored);
        }
        if is_half(stored) {
            self.convert(node, halves::narrow(stored), [DType::F32, stored])
        } else {
            node
        }
    }

    fn cast(&mut self, node: Node, from: DType, to: DType) -> Node {
        self.convert(node, cast::between(from, to).code.kernel(), [from.held(), to.held()])
    }

    /// Applies a kernel of one number to each number of an element.
    fn convert(&mut self, node: Node, kernel: Kernel, [from, to]: [DType; 2]) -> Node {
        /// Its data is another kernel, and the numbers in an element.
        unsafe extern "C-unwind" fn over_core(
            context: &ufunc_kernel::table::Context,
            operands: *const *mut u8,
            len: usize,
        ) -> ufunc_kernel::table::Status {
            // SAFETY: the data is that pair, and the operands hold that many times more numbers.
            unsafe {
                let (kernel, count) = *context.data.cast::<(Kernel, usize)>();
                kernel(context, operands, len * count)
            }
        }
        let count = self.variables[node.0 as usize].size >> from.size().ilog2();
        let (kernel, data): (Kernel, *const ()) = match count {
            1 => (kernel, ptr::null()),
            _ => (over_core, ptr::from_ref(self.scratch.place((kernel, count))).cast()),
        };
        let params = ptr::dangling();
        self.step(kernel, params, data, [(node, count * from.size())], [count * to.size()])
    }

    #[inline]
    fn call(
        &mut self,
        definition: &Definition,
        selected: &Loop,
        inputs: impl ExactSizeIterator<Item = Node>,
        params: &[RawParam],
    ) -> Node {
        assert!(inputs.len() == selected.inputs.len() && params.len() == selected.params.len());
        let size = |(dtype, core): (&DType, &&[usize])| {
            core.iter().fold(dtype.held().size(), |size, len| size * len)
        };
        let (code, (of_inputs, of_outputs)) =
            (selected.code, definition.cores.split_at(inputs.len()));
        let inputs = zip(inputs, zip(selected.inputs, of_inputs).map(size));
        let outputs = zip(selected.outputs, of_outputs).map(size);
        let first = self.step(code.kernel(), params.as_ptr(), code.data(), inputs, outputs);
        self.steps.last_mut().expect("it was just added").in_place = code.in_place();
        first
    }

    /// Adds a call on `inputs`, each with the size that the kernel reads, and returns the first of its
    /// outputs, which are consecutive.
    #[inline]
    pub(super) fn step(
        &mut self,
        kernel: Kernel,
        params: *const RawParam,
        data: *const (),
        inputs: impl IntoIterator<Item = (Node, usize)>,
        outputs: impl IntoIterator<Item = usize>,
    ) -> Node {
        let (index, start) = (Some(self.steps.len() as u32), self.operands.len());
        let mut is_uniform = true;
        for (node, size) in inputs {
            let variable = &self.variables[node.0 as usize];
            assert!(variable.size == size);
            is_uniform &= variable.element.is_some();
            self.operands.push(node);
        }
        if !is_uniform {
            self.operands[start..]
                .iter()
                .for_each(|node| self.variables[node.0 as usize].last_use = index);
        }
        let (inputs, first) = (self.operands.len() - start, Node(self.variables.len() as u32));
        for size in outputs {
            let node = self.declare(size, is_uniform.then(|| self.scratch.block(size, 1)), index);
            self.operands.push(node);
        }
        let operands = start..self.operands.len();
        self.steps.push(Step {
            kernel,
            in_place: None,
            params,
            data,
            operands,
            inputs,
            is_uniform,
        });
        first
    }

    #[inline]
    pub(super) fn declare(
        &mut self,
        size: usize,
        element: Option<Block<'s>>,
        made_by: Option<u32>,
    ) -> Node {
        let register = ptr::null_mut();
        self.variables.push(Variable {
            size,
            element,
            made_by,
            last_use: None,
            port: None,
            register,
        });
        Node(self.variables.len() as u32 - 1)
    }
}

#[inline]
fn is_half(dtype: DType) -> bool {
    dtype.held() != dtype
}
