//! Updates in any order, through atomic operations.
//!
//! A workgroup first combines its updates in *bins* in its own memory, and applies each bin to the
//! target at the end. A target that fits has a bin for every element. In a larger one, the first
//! element to claim a bin keeps it, and the others are updated directly. So an element that is named
//! very often, on which swaps would keep failing, is spared too.

use super::{Updates, addition};
use crate::DType;
use crate::gpu::methods::pass::Program;
use crate::gpu::methods::pieces::Cuts;
use crate::gpu::methods::source::include;
use crate::gpu::methods::space::{Role, Space};
use crate::gpu::methods::{Driver, Outcome};
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::{extract, raw_words};

/// The number of bins, unless more would hold the whole target.
const USUAL_BINS: usize = 1024;

/// More workgroups would only contend for the target.
const ENOUGH_WORKGROUPS: usize = 512;

/// How many updates an invocation loads in one turn. A software driver compiles slowly.
const HARDWARE_BATCH: usize = 4;
const SOFTWARE_BATCH: usize = 2;

/// Fewer would not pay for the bins.
const MIN_TURNS: usize = 4;

/// How many loop iterations to allow for one update, with its retries.
const STEPS_PER_UPDATE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::gpu::methods) struct Atomics {
    /// Whether the update is an atomic addition of 32-bit words. Otherwise it compares and swaps.
    pub adds: bool,
    bins: usize,
}

/// Whether the device can update an element of a reorderable operation's dtype atomically.
pub(super) fn is_possible(driver: Driver<'_>) -> bool {
    let wide = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS;
    match driver.held().size() {
        ..=4 => true,
        8 => {
            driver.gpu.stream.device.features().contains(wide)
                || addition::adds_words(driver.operation)
        }
        _ => false,
    }
}

pub(super) fn run(updates: Updates<'_>, space: Space) -> Outcome {
    let driver = updates.driver;
    let batch = if driver.gpu.dialect.software { SOFTWARE_BATCH } else { HARDWARE_BATCH };
    let (per_turn, adds) =
        (batch * driver.workgroup_size(), addition::adds_words(driver.operation));
    // A bin is a key and a partial result.
    let room = driver.workgroup_memory() / (4 + 4 * raw_words(driver.held()));
    let max_turns = (driver.max_steps() / (batch * STEPS_PER_UPDATE)).max(1);
    space.pieces(driver.gpu, Cuts::Anywhere).try_for_each(|piece| {
        let Some(target) = piece.member(Role::Target) else { return Ok(()) };
        let span = piece.span(target).len();
        let wanted =
            if span <= room { span.next_power_of_two().max(USUAL_BINS) } else { USUAL_BINS };
        let atomics = Atomics { adds, bins: wanted.min(room) };
        let count = piece.lines() * piece.positions();
        let turns = count.div_ceil(per_turn * ENOUGH_WORKGROUPS).max(MIN_TURNS);
        let turns = turns.min(max_turns).min(count.div_ceil(per_turn));

        let mut pass = updates.pass(Program::AtomicScatter(updates.operand, atomics), &piece);
        pass.argument("turns", turns).start(count.div_ceil(turns * per_turn), |shader| {
            updates.define(shader, &piece);
            atomics.define(shader, target.dtype);
            shader.line(format!("const BATCH = {batch}u;"));
            include(shader, include_str!("atomic.wgsl"));
        })
    })
}

impl Atomics {
    /// The type of the words in which elements of `dtype` are updated.
    pub fn word_type(self, dtype: DType) -> &'static str {
        if dtype.size() == 8 && !self.adds { "atomic<u64>" } else { "atomic<u32>" }
    }

    /// Declares the bins, and defines `fill_bin`, `bin_total`, `update_bin` and `update_target`.
    fn define(self, shader: &mut Shader, stored: DType) {
        let held = stored.held();
        let is_split = self.adds && held.size() == 8;
        let (word, words) = (self.word_type(held), self.bins << usize::from(is_split));
        shader.line(format!("const BINS = {}u;", self.bins));
        shader.line(format!("var<workgroup> bins: array<{word}, {words}>;"));
        let (fill, total) = match held.size() {
            8 if is_split => (
                "atomicStore(&bins[2u * bin], value.x); atomicStore(&bins[2u * bin + 1u], value.y);",
                "vec2(atomicLoad(&bins[2u * bin]), atomicLoad(&bins[2u * bin + 1u]))",
            ),
            8 => (
                "atomicStore(&bins[bin], join_words(value));",
                "split_words(atomicLoad(&bins[bin]))",
            ),
            _ => ("atomicStore(&bins[bin], value);", "atomicLoad(&bins[bin])"),
        };
        shader.line(format!("fn fill_bin(bin: u32, value: Held) {{ {fill} }}"));
        shader.line(format!("fn bin_total(bin: u32) -> Held {{ return {total}; }}"));

        // However small its dtype, a bin has a word to itself.
        for (name, array, shares_words, dtype) in
            [("bin", "bins", false, held), ("target", "target_data", stored.size() < 4, stored)]
        {
            let body = match self.adds {
                true => add(array, dtype),
                false => swap(shader, array, shares_words, dtype),
            };
            shader.line(format!("fn update_{name}(index: u32, value: Held) {{\n{body}\n}}"));
        }
    }
}

/// Statements that add `value` to an element of `array`. Carries can reach a high word in any order.
fn add(array: &str, dtype: DType) -> String {
    if dtype.size() == 4 {
        return format!("    atomicAdd(&{array}[index], value);");
    }
    format!(
        "    let low = atomicAdd(&{array}[2u * index], value.x);
    let high = value.y + u32(low > ~value.x);
    if high != 0u {{ atomicAdd(&{array}[2u * index + 1u], high); }}"
    )
}

/// Statements that combine `value` with an element of `array`, until no other update intervenes.
fn swap(shader: &mut Shader, array: &str, shares_words: bool, dtype: DType) -> String {
    let per_word = if shares_words { 4 / dtype.size() } else { 1 };
    let shift = format!("((index % {per_word}u) * {}u)", 8 * dtype.size());
    let (raw, wanted) = match dtype.size() {
        8 => ("split_words(seen)".to_owned(), "join_words(result)".to_owned()),
        _ if shares_words => {
            (extract(dtype, "seen", &shift), format!("seen ^ ((raw ^ result) << {shift})"))
        }
        _ => ("seen".to_owned(), "result".to_owned()),
    };
    let combined = format!("combine({}, value)", shader.cast("raw", dtype, dtype.held()));
    let result = shader.cast(&combined, dtype.held(), dtype);
    format!(
        "    let word = &{array}[index / {per_word}u];
    var seen = atomicLoad(word);
    loop {{
        let raw = {raw};
        let result = {result};
        let wanted = {wanted};
        if wanted == seen {{ break; }}
        let outcome = atomicCompareExchangeWeak(word, seen, wanted);
        if outcome.exchanged {{ break; }}
        seen = outcome.old_value;
    }}"
    )
}
