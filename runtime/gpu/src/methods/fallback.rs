//! Runs a method on the CPU, over copies of a device's arrays.

use std::iter::zip;

use crate::error::Result;
use crate::launch::Param;
use crate::layout::Layout;
use crate::methods::task::{Operation, Reduction, Scan, Scatter, Task, Values};
use crate::{Array, ArrayRef, Device, Slice, cast, cpu};

/// Keeps the host's copies alive.
#[derive(Default)]
struct Mirrors(Vec<Array>);

impl Mirrors {
    /// The elements of `array` on the host. Repeats travel once.
    fn download(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        let once = |&stride: &isize| if stride == 0 { Slice::from(..1) } else { Slice::ALL };
        let copy = array.slice(array.strides().iter().map(once))?.to_device(&Device::cpu())?;
        self.keep(copy, array.shape())
    }

    /// Room on the host for the elements of `array`.
    fn blank(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        self.keep(Array::zeros(array.shape(), array.dtype, &Device::cpu())?, array.shape())
    }

    fn keep(&mut self, copy: Array, shape: &[usize]) -> Result<ArrayRef> {
        let mirror = copy.with_layout(copy.layout.broadcast(shape, copy.dtype)?);
        self.0.push(copy);
        Ok(mirror)
    }

    fn task<'a>(&mut self, task: &Task<'a>) -> Result<Task<'a>> {
        Ok(match task {
            Task::Reduce(reduction) => Task::Reduce(Reduction {
                input: self.download(&reduction.input)?,
                mask: reduction.mask.as_ref().map(|mask| self.download(mask)).transpose()?,
                output: self.blank(&reduction.output)?,
                ..*reduction
            }),
            Task::Scan(Scan { input, output }) => {
                Task::Scan(Scan { input: self.download(input)?, output: self.blank(output)? })
            }
            Task::Scatter(Scatter { target, indices, values }) => Task::Scatter(Scatter {
                target: self.download(target)?,
                indices: indices.iter().map(|index| self.download(index)).collect::<Result<_>>()?,
                values: match values {
                    Values::None => Values::None,
                    Values::Number(value) => Values::Number(*value),
                    Values::Array(array) => Values::Array(self.download(array)?),
                },
            }),
        })
    }
}

pub(super) fn run(operation: &Operation<'_>, task: &Task<'_>) -> Result<()> {
    let mut mirrors = Mirrors::default();
    let mut tables = Vec::new();
    for (param, (dtype, _)) in zip(operation.params, operation.selected.params) {
        if let Param::Table { memory, offset, len } = *param {
            let layout = Layout { offset, ..Layout::vector(len) };
            let table = ArrayRef { memory: memory.clone(), dtype: dtype.held(), layout };
            tables.push(mirrors.download(&table)?);
        }
    }
    let mut params = operation.params.to_vec();
    let table_params = params.iter_mut().filter(|param| matches!(param, Param::Table { .. }));
    for (param, table) in zip(table_params, &tables) {
        *param = Param::Table { memory: &table.memory, offset: 0, len: table.len() };
    }

    let (on_host, written) = (mirrors.task(task)?, task.written());
    // SAFETY: every array and table has new host memory of its own, and its old shape. The result
    // goes to a new array, and from there to the one that the task may write.
    unsafe {
        cpu::methods::execute(&Operation { params: &params, ..*operation }, &on_host)?;
        cast::write(&*on_host.written().to_device(&written.device())?, written, false)
    }
}
