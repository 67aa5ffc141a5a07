//! Gives each column a register, and spares what moves it can.
//!
//! Steps run in the order written, both arms of a branch included, so a column is needed over one
//! interval of them.

use crate::program::{Column, Kind, Program, Step, Usage};

/// The bytes in the widest column of a block, within limits on its lanes. Longer columns make each call
/// cheaper, until they leave the L1 cache.
const COLUMN: usize = 2 << 10;
const MIN_BLOCK: usize = 256;
const MAX_BLOCK: usize = 512;
/// The lanes in a block of a function with loops, whose last trips have few of them left.
const LOOP_BLOCK: usize = 1024;

pub fn assign(mut steps: Vec<Step>, mut columns: Vec<Usage>, epilogue: usize) -> Program {
    let has_loops = steps.iter().any(|step| matches!(step, Step::Repeat));
    drop_unused_calls(&mut steps, &columns);
    read_variables_in_place(&mut steps, &mut columns);
    if !has_loops {
        write_outputs_in_place(&mut steps, &columns);
    }
    choose_moves(&mut steps, &columns);
    let (ports, registers) = allocate(&mut steps, &columns);
    let widest = columns.iter().map(|column| column.size).max().unwrap_or(1);
    let block = if has_loops { LOOP_BLOCK } else { (COLUMN / widest).clamp(MIN_BLOCK, MAX_BLOCK) };
    let calls = steps.iter().filter(|step| matches!(step, Step::Call(_))).count();
    let prefetched = block.div_ceil(calls.max(1)).next_multiple_of(16);
    Program { steps, epilogue, ports, registers, block, prefetched }
}

/// Most parts of complex results are never read, since the next call takes the whole.
fn drop_unused_calls(steps: &mut [Step], columns: &[Usage]) {
    for (index, step) in steps.iter_mut().enumerate() {
        if let Step::Call(call) = step
            && let (true, Some(&output)) = (call.is_conversion, call.operands.last())
            && columns[output].last == index
        {
            *step = Step::Skip;
        }
    }
}

/// A copy of a variable is not needed if the variable keeps its value for as long.
fn read_variables_in_place(steps: &mut [Step], columns: &mut [Usage]) {
    let mut writes = vec![Vec::new(); columns.len()];
    for (index, step) in steps.iter().enumerate() {
        if let Step::Move { to, .. } = *step {
            writes[to].push(index);
        }
    }
    let mut names = Vec::from_iter(0..columns.len());
    for (index, step) in steps.iter_mut().enumerate() {
        if let Step::Move { to, from, .. } = *step
            && (columns[to].kind, columns[from].kind) == (Kind::Temporary, Kind::Variable)
            && !writes[from].iter().any(|write| (index..=columns[to].last).contains(write))
        {
            (names[to], *step) = (from, Step::Skip);
            columns[from].last = columns[from].last.max(columns[to].last);
        }
    }
    rename(steps, &names);
}

/// A call can write an output itself, if the lanes keep their order.
fn write_outputs_in_place(steps: &mut [Step], columns: &[Usage]) {
    let mut names = Vec::from_iter(0..columns.len());
    for index in 0..steps.len() {
        if let Step::Store { to, from } = steps[index]
            && columns[from].kind == Kind::Temporary
            && matches!(steps[columns[from].first], Step::Call(_))
            && names[from] == from
        {
            (names[from], steps[index]) = (to, Step::Skip);
        }
    }
    rename(steps, &names);
}

/// An assignment must blend only if a waiting lane may go on to use the variable.
fn choose_moves(steps: &mut [Step], columns: &[Usage]) {
    // The steps at which waiting lanes go on, the nearest last.
    let mut resumptions = Vec::new();
    for (index, step) in steps.iter_mut().enumerate() {
        while resumptions.pop_if(|resumption| *resumption <= index).is_some() {}
        match step {
            Step::If { middle, end, .. } => resumptions.extend([*end, *middle]),
            Step::Loop { end, continues, .. } => {
                resumptions.push(*end - usize::from(*continues));
            }
            Step::Move { to, from, blends, takes } => {
                let (to, from) = (columns[*to], columns[*from]);
                let is_awaited = resumptions.last().is_some_and(|&nearest| to.last >= nearest);
                *blends &= is_awaited || to.kind == Kind::Result;
                *takes = from.kind == Kind::Temporary && from.last == index;
            }
            _ => {}
        }
    }
}

/// Replaces columns by registers, and returns [`Program::ports`] and [`Program::registers`].
fn allocate(steps: &mut [Step], columns: &[Usage]) -> (Vec<usize>, Vec<(usize, Option<u64>)>) {
    let ports =
        Vec::from_iter(columns.iter().filter(|one| one.kind == Kind::Port).map(|one| one.size));
    let mut used = Vec::from_iter(steps.iter_mut().flat_map(Step::columns).map(|column| *column));
    used.retain(|&column| column >= ports.len());
    used.sort_by_key(|&column| (columns[column].first, column));
    used.dedup();

    let mut names = Vec::from_iter(0..columns.len());
    // With each register goes the last step that needs what it holds.
    let (mut registers, mut lasts) = (Vec::new(), Vec::new());
    for &column in &used {
        let Usage { kind, size, first, last } = columns[column];
        let bits = if let Kind::Constant(bits) = kind { Some(bits) } else { None };
        let is_free = |&one: &usize| registers[one] == (size, None) && lasts[one] < first;
        // The one that was freed last is the likeliest to be in the cache.
        let free = (0..registers.len()).filter(is_free).max_by_key(|&one| lasts[one]);
        let register = free.filter(|_| bits.is_none()).unwrap_or_else(|| {
            registers.push((size, bits));
            lasts.push(0);
            registers.len() - 1
        });
        (lasts[register], names[column]) = (last, ports.len() + register);
    }

    used.retain(|&column| !matches!(columns[column].kind, Kind::Constant(_)));
    for (index, step) in steps.iter_mut().enumerate() {
        if let Step::Loop { live, .. } = step {
            let spans =
                |one: &&Column| (columns[**one].first..=columns[**one].last).contains(&index);
            live.extend(used.iter().filter(spans));
        }
    }
    rename(steps, &names);
    (ports, registers)
}

fn rename(steps: &mut [Step], names: &[Column]) {
    steps.iter_mut().flat_map(Step::columns).for_each(|column| *column = names[*column]);
}
