//! A pass's functions, on structs of raw elements.

use std::iter::zip;

use ufunc_kernel::table::Fragment;
use ufunc_plan::job::{Closure, Source, Start};
use ufunc_plan::{DType, Function};

use super::Writer;
use crate::pass::{Label, Pass, Role, core_len};
use crate::shader::access::{Table, list, number, real_part};
use crate::stage::Program;

/// An expression for a raw scalar, and its dtype.
pub(super) type Raw = (String, DType);

impl Writer<'_> {
    pub(super) fn define_functions(&mut self) {
        let pass = self.pass;
        pass.for_each_closure(|label, closure| self.declare_tables(label, closure));
        self.define("MAY_FAIL", may_fail(pass).into());
        let outputs = self.scalar_dtypes(&[Role::Output, Role::Result]);
        self.define_struct("Output", outputs.iter().copied());
        if self.stage.program != Program::CheckIndices {
            self.define_map(&outputs);
        }
        if !pass.accumulators.is_empty() {
            self.define_accumulators(&outputs);
        }
    }

    fn define_map(&mut self, outputs: &[DType]) {
        let (pass, is_store) = (self.pass, self.stage.program == Program::Store);
        let mut values = members("input", self.scalar_dtypes(&[Role::Input]));
        let selected = if pass.has(Role::Mask) {
            format!("input.m{} != 0u", values.len())
        } else {
            "true".into()
        };
        self.line(format!("fn is_selected(input: Input) -> bool {{ return {selected}; }}"));

        let kind = if is_store { "Output" } else { "Element" };
        self.line(format!("fn map(input: Input) -> {kind} {{"));
        if pass.has(Role::Filler) {
            self.line("    if !is_selected(input) { return load_filler(0u); }");
        }
        if let Some(map) = pass.map {
            let mut scalars = values.into_iter();
            values = Vec::new();
            for ((_, operand), &dtype) in zip(self.numbered(&[Role::Input]), map.function.inputs())
            {
                // A number is held already.
                let is_number = matches!(operand.source, Source::Number(_));
                let dtype = if is_number { operand.dtype } else { dtype };
                let own = scalars.by_ref().take(core_len(operand));
                values.extend(own.map(|raw| self.convert(raw, dtype)));
            }
            if !map.function.is_identity() {
                values = self.call(("map", 0), map, values, is_store);
            }
        }
        let dtypes = if is_store {
            outputs.to_vec()
        } else {
            values.iter().map(|raw| raw.1.held()).collect()
        };
        let results = list(zip(values, &dtypes).map(|(raw, &dtype)| self.convert(raw, dtype).0));
        self.line(format!("    return {kind}({results});\n}}"));
        if !is_store {
            self.define_struct("Element", dtypes);
        }
    }

    fn define_accumulators(&mut self, outputs: &[DType]) {
        let pass = self.pass;
        self.define_struct("State", pass.state());
        let shuffle = match self.stage.program {
            Program::Tree => Some(("shuffle_down", "subgroupShuffleDown")),
            Program::FoldRelay => Some(("shuffle_up", "subgroupShuffleUp")),
            _ => None,
        };
        if let Some((name, builtin)) = shuffle.filter(|_| self.dialect.subgroup_size > 0) {
            let shuffled = |(raw, _): Raw| format!("{builtin}({raw}, distance)");
            let all = list(members("state", pass.state()).into_iter().map(shuffled));
            self.line(format!(
                "fn {name}(state: State, distance: u32) -> State {{ return State({all}); }}"
            ));
        }
        let is_reorderable = pass.accumulators[0].is_reorderable;
        let held = |dtypes: &[DType]| Vec::from_iter(dtypes.iter().map(|dtype| dtype.held()));
        let element = Vec::from_iter(pass.accumulators.iter().flat_map(|one| held(one.element())));
        let is_state = is_reorderable || pass.accumulators[0].start == Start::First;
        self.define("ELEMENT_IS_STATE", is_state.into());
        if is_state {
            let all = list(members("element", pass.state()).into_iter().map(|raw| raw.0));
            self.line(format!("fn as_state(element: Element) -> State {{ return State({all}); }}"));
        }

        let second = if is_state { "State" } else { "Element" };
        let with_start = self.stage.program == Program::Tree && pass.has(Role::Start);
        for name in ["combine"].into_iter().chain(with_start.then_some("combine_start")) {
            self.line(format!("fn {name}(a: State, b: {second}) -> State {{"));
            let (mut a, mut b) =
                (members("a", pass.state()).into_iter(), members("b", element.clone()).into_iter());
            let mut results = Vec::new();
            for (number, one) in pass.accumulators.iter().enumerate() {
                let state = Vec::from_iter(a.by_ref().take(one.state().len()));
                let element = Vec::from_iter(b.by_ref().take(one.element().len()));
                results.extend(match name == "combine_start" && one.start == Start::First {
                    true => element,
                    false => self.call(
                        ("combine", number),
                        &one.combine,
                        [state, element].concat(),
                        false,
                    ),
                });
            }
            self.line(format!(
                "    return State({});\n}}",
                list(results.into_iter().map(|raw| raw.0))
            ));
        }

        if !outputs.is_empty() {
            self.line("fn finish(state: State) -> Output {");
            let (mut state, mut results) = (members("state", pass.state()).into_iter(), Vec::new());
            for (number, one) in pass.accumulators.iter().enumerate() {
                let own = Vec::from_iter(state.by_ref().take(one.state().len()));
                results.extend(match &one.finish {
                    Some(finish) => self.call(("finish", number), finish, own, true),
                    None => own,
                });
            }
            let results =
                list(zip(results, outputs).map(|(raw, &dtype)| self.convert(raw, dtype).0));
            self.line(format!("    return Output({results});\n}}"));
        }
    }

    pub(super) fn convert(&mut self, (raw, from): Raw, to: DType) -> Raw {
        (self.shader.cast(&raw, from, to), to)
    }

    /// Writes statements that call `closure` on `inputs`, whose dtypes need only agree with its own once
    /// held. Returns the scalars of its results, rounded to its dtypes if it `rounds`, and otherwise held.
    pub(super) fn call(
        &mut self,
        (name, index): Label,
        closure: &Closure,
        inputs: Vec<Raw>,
        rounds: bool,
    ) -> Vec<Raw> {
        let (function, label) = (&closure.function, format!("{name}{index}"));
        let (mut inputs, mut arguments) = (inputs.into_iter().enumerate(), Vec::new());
        for input in 0..function.inputs().len() {
            let (core, mut scalars) = (function.core(input), Vec::new());
            for (scalar, (raw, dtype)) in inputs.by_ref().take(core.iter().product()) {
                self.line(format!("    let {label}_x{scalar} = {raw};"));
                scalars.push(self.shader.decode(dtype, &format!("{label}_x{scalar}")));
            }
            for part in 0..scalars[0].len() {
                let all = list(scalars.iter().map(|parts| parts[part].clone()));
                arguments.push(if core.is_empty() { all } else { format!("array({all})") });
            }
        }
        for (n, param) in function.params().enumerate() {
            let (name, dtype) = (format!("{label}_param{n}"), param.dtype.held());
            match self
                .tables
                .iter()
                .position(|table| table.name == format!("{}{name}", self.prefix))
            {
                Some(table) => arguments.push(format!("{table}u")),
                None => arguments.extend(self.shader.decode(dtype, &number(&name, dtype))),
            }
        }
        let callee = function.link(&mut self.shader.linker);
        let outputs = function.outputs();
        let binder = if outputs.is_empty() { String::new() } else { format!("let {label}_y = ") };
        self.line(format!("    {binder}{callee}({});", list(arguments)));

        let parts = |dtype: DType| 1 + usize::from(real_part(dtype) != dtype);
        let is_single = matches!(outputs, &[dtype] if parts(dtype) == 1);
        let mut returned =
            (0..).map(|n| if is_single { format!("{label}_y") } else { format!("{label}_y.m{n}") });
        let mut results = Vec::new();
        for (output, &dtype) in outputs.iter().enumerate() {
            let (core, dtype) = (
                function.core(function.inputs().len() + output),
                if rounds { dtype } else { dtype.held() },
            );
            let values = Vec::from_iter(returned.by_ref().take(parts(dtype)));
            for scalar in 0..core.iter().product::<usize>() {
                let part = |value: &String| {
                    if core.is_empty() { value.clone() } else { format!("{value}[{scalar}]") }
                };
                results.push((
                    self.shader.encode(dtype, &Vec::from_iter(values.iter().map(part))),
                    dtype,
                ));
            }
        }
        results
    }

    fn declare_tables(&mut self, (name, number): Label, closure: &Closure) {
        for (n, param) in closure.function.params().enumerate().filter(|(_, param)| param.is_table)
        {
            let (dtype, binding) = (param.dtype.held(), self.bindings.tables[self.tables.len()]);
            self.tables.push(Table {
                name: format!("{}{name}{number}_param{n}", self.prefix),
                scalars: self.elements(binding, real_part(dtype)),
                is_complex: real_part(dtype) != dtype,
            });
        }
    }
}

/// The members of the struct `value`, which have `dtypes`.
pub(super) fn members(value: &str, dtypes: impl IntoIterator<Item = DType>) -> Vec<Raw> {
    dtypes
        .into_iter()
        .enumerate()
        .map(|(index, dtype)| (format!("{value}.m{index}"), dtype))
        .collect()
}

/// Whether a function of `pass` has loops or assertions, and so must see only live elements.
pub(crate) fn may_fail(pass: &Pass<'_>) -> bool {
    let mut any = false;
    pass.for_each_closure(|_, closure| {
        any |= has_loops(&closure.function) || asserts(&closure.function);
    });
    any
}

pub(crate) fn has_loops(function: &Function) -> bool {
    calls(function, "loop_ended")
}

pub(crate) fn asserts(function: &Function) -> bool {
    calls(function, "assertion_failed")
}

/// Whether `function` or one of its callees calls a primitive.
fn calls(function: &Function, primitive: &str) -> bool {
    fn within(fragment: &Fragment, primitive: &str) -> bool {
        fragment.primitives.contains(&primitive)
            || fragment.callees.iter().any(|callee| within(callee, primitive))
    }
    function.loops().any(|(_, selected)| within(selected.code.fragment(), primitive))
}
