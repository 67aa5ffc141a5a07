//! The declarations of a scatter's programs.
//!
//! | Declaration | Meaning |
//! |---|---|
//! | `locate(line, position)` | the index of the element to update, or `NOWHERE` if another pass does that |
//! | `value_at(line, position)` | the `Value` that it is updated with |
//! | `updated(raw, value)` | what a raw element of the target becomes |

use ufunc_plan::DType;
use ufunc_plan::casting::is_signed;

use super::Writer;
use super::functions::members;
use crate::pass::Role;
use crate::shader::access::{list, raw_type};
use crate::stage::Program;

impl Writer<'_> {
    pub(super) fn write_scatter(&mut self) {
        let dtypes = self.scalar_dtypes(&[Role::Index]);
        self.define_struct("Indices", dtypes.iter().copied());
        self.define_struct("Axes", self.scalar_dtypes(&[Role::Axis]));
        self.define("INDICES", dtypes.len());
        let widened =
            members("indices", dtypes).into_iter().map(|(raw, dtype)| match dtype.size() {
                8 if is_signed(dtype) => raw,
                // No index this large is in range, and it must not count from the end.
                8 => format!("vec2({raw}.x, min({raw}.y, 1u))"),
                size if is_signed(dtype) => format!("extend_sign({raw}, {}u)", 32 - 8 * size),
                _ => format!("vec2({raw}, 0u)"),
            });
        let axes = members("axes", self.scalar_dtypes(&[Role::Axis])).into_iter().map(|raw| raw.0);
        self.names.extend([("WIDENED_INDICES", list(widened)), ("EACH_AXIS", list(axes))]);
        self.include(include_str!("../sink/scatter/indices.wgsl"));
        let [(n, target)] = self.numbered(&[Role::Target])[..] else {
            return self.include(include_str!("../sink/scatter/check.wgsl"));
        };

        let elements = self.elements(self.accesses[n].1, target.dtype);
        self.names.insert("target_index", format!("index{n}"));
        self.include(include_str!("../sink/scatter/locate.wgsl"));
        self.define_updated(target.dtype);
        if self.stage.program == Program::OrderedScatter {
            let (raw, load, store) =
                (raw_type(target.dtype), elements.load("index"), elements.store("index", "raw"));
            self.line(format!("fn load_target(index: u32) -> {raw} {{ return {load}; }}"));
            self.line(format!("fn store_target(index: u32, raw: {raw}) {{ {store} }}"));
            return self.include(include_str!("../sink/scatter/ordered.wgsl"));
        }
        // However small its dtype, a bin has a word to itself.
        let size = target.dtype.size();
        self.define("TWO_WORDS", (size == 8).into());
        for (function, array, bits) in
            [("update_bin", "bins", 32), ("update_target", &elements.name, 8 * size.min(4))]
        {
            self.names.extend([("update_element", function.into()), ("elements", array.into())]);
            self.define("BITS", bits);
            self.include(include_str!("../sink/scatter/update.wgsl"));
        }
        self.include(include_str!("../sink/scatter/atomic.wgsl"));
    }

    fn define_updated(&mut self, stored: DType) {
        let Some(update) = self.pass.update else { return };
        let dtypes = update.function.inputs();
        self.define_struct("Value", dtypes[1..].iter().map(|dtype| dtype.held()));
        let value = match (self.stage.constant("BY_PARTS"), dtypes.len()) {
            (Some(1), _) if stored.size() == 8 => {
                "select(element.m0.xy, element.m0.zw, (position & 1u) != 0u)"
            }
            (Some(1), _) => "select(element.m0.x, element.m0.y, (position & 1u) != 0u)",
            (_, 1) => "",
            _ => "element.m0",
        };
        self.line("fn value_at(line: u32, position: u32) -> Value {");
        self.line(format!(
            "    let element = map(load_input(line, position)[0]);\n    return Value({value});\n}}"
        ));
        self.line(format!("fn updated(raw: {0}, value: Value) -> {0} {{", raw_type(stored)));
        let mut inputs = vec![self.convert(("raw".into(), stored), dtypes[0])];
        inputs.extend(members("value", dtypes[1..].iter().map(|dtype| dtype.held())));
        let result = self.call(("update", 0), update, inputs, true).swap_remove(0);
        let (result, _) = self.convert(result, stored);
        self.line(format!("    return {result};\n}}"));
    }
}
