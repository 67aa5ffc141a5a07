//! A NumPy index, taken apart into a view and arrays of integers.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};
use ufunc_runtime::DType;

use crate::device::DeviceView;
use crate::host;

type Object<'py> = Bound<'py, PyAny>;

/// What `array[key]` names, as arrays of integers for the leading axes of a view of `array`.
pub struct Selection<'py> {
    pub view: Object<'py>,
    pub indices: Vec<Object<'py>>,
    /// How many of the view's other axes come before those of the indices in `array[key]`.
    leading: usize,
}

/// One entry of a key.
enum Item<'py> {
    NewAxis,
    Ellipsis,
    Slice(Object<'py>),
    Integers(Object<'py>),
    Mask(Bound<'py, PyUntypedArray>),
}

impl<'py> Item<'py> {
    fn new(object: Object<'py>) -> PyResult<Self> {
        if object.is_none() {
            return Ok(Item::NewAxis);
        } else if object.is(object.py().Ellipsis()) {
            return Ok(Item::Ellipsis);
        } else if object.is_instance_of::<PySlice>() {
            return Ok(Item::Slice(object));
        } else if object.is_instance_of::<DeviceView>() && object.getattr("dtype")?.ne("bool")? {
            return Ok(Item::Integers(object));
        }
        let array = host::asarray(&object, None)?;
        Ok(match array.dtype().kind() {
            b'i' | b'u' => Item::Integers(array.into_any()),
            b'b' => Item::Mask(array),
            // An empty list has no dtype of its own.
            _ if array.is_empty() && !object.is_instance_of::<PyUntypedArray>() => {
                Item::Integers(host::asarray(&object, Some(DType::I64))?.into_any())
            }
            // An object with `__index__`.
            _ if let Ok(index) = object.extract::<i64>() => Item::Integers(
                host::asarray(&index.into_pyobject(object.py())?.into_any(), None)?.into_any(),
            ),
            _ => {
                return Err(PyIndexError::new_err(format!(
                    "an index must be integers of up to 64 bits, booleans, a slice, `...` or None, not {}",
                    array.dtype()
                )));
            }
        })
    }

    /// The number of the array's axes that it names.
    fn axes(&self) -> usize {
        match self {
            Item::NewAxis | Item::Ellipsis => 0,
            Item::Slice(_) | Item::Integers(_) => 1,
            Item::Mask(mask) => mask.ndim(),
        }
    }

    fn is_array(&self) -> bool {
        matches!(self, Item::Integers(_) | Item::Mask(_))
    }
}

impl<'py> Selection<'py> {
    /// `array` is a NumPy or device array. The cost is that of the key, whatever the array's size.
    pub fn new(array: &Object<'py>, key: &Object<'py>) -> PyResult<Self> {
        let py = array.py();
        let objects = key.cast::<PyTuple>().map_or_else(|_| vec![key.clone()], Vec::from_iter);
        let items = objects.into_iter().map(Item::new).collect::<PyResult<Vec<_>>>()?;
        let is_empty_key = matches!(items[..], [Item::Ellipsis]);
        if is_empty_key || items.iter().all(|item| matches!(item, Item::Integers(_))) {
            let indices = items.into_iter().filter_map(|item| match item {
                Item::Integers(indices) => Some(indices),
                _ => None,
            });
            return Ok(Selection { view: array.clone(), indices: indices.collect(), leading: 0 });
        }

        let shape: Vec<usize> = array.getattr("shape")?.extract()?;
        let named = items.iter().map(Item::axes).sum::<usize>();
        let skipped = shape.len().checked_sub(named).ok_or_else(|| {
            PyIndexError::new_err(format!("{named} indices are too many for shape {shape:?}"))
        })?;
        let ellipses = items.iter().filter(|item| matches!(item, Item::Ellipsis)).count();
        if ellipses > 1 {
            return Err(PyIndexError::new_err("an index can have only one ellipsis"));
        }

        // `basic` has one entry for each axis of the view, and `indexed` lists those with an array.
        let (mut basic, mut indexed, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let (whole, new_axis) = (PySlice::full(py).into_any(), py.None().into_bound(py));
        let mut axis = 0;
        for item in &items {
            let mut add_indices = |entry: &Object<'py>, array| {
                indexed.push(basic.len());
                basic.push(entry.clone());
                indices.push(array);
            };
            match item {
                Item::Integers(array) => add_indices(&whole, array.clone()),
                Item::Mask(mask) if mask.shape() != &shape[axis..][..mask.ndim()] => {
                    return Err(PyIndexError::new_err(format!(
                        "a mask of shape {:?} does not match shape {shape:?} from axis {axis}",
                        mask.shape()
                    )));
                }
                // A mask of no axes selects from a new one.
                Item::Mask(mask) if mask.ndim() == 0 => {
                    let found = mask.call_method0("ravel")?.call_method0("nonzero")?;
                    add_indices(&new_axis, found.get_item(0)?);
                }
                Item::Mask(mask) => {
                    for array in mask.call_method0("nonzero")?.try_iter()? {
                        add_indices(&whole, array?);
                    }
                }
                Item::NewAxis => basic.push(new_axis.clone()),
                Item::Slice(slice) => basic.push(slice.clone()),
                Item::Ellipsis => {
                    basic.extend(std::iter::repeat_n(whole.clone(), skipped));
                    axis += skipped;
                }
            }
            axis += item.axes();
        }
        basic.extend(std::iter::repeat_n(whole, shape.len() - axis));

        // NumPy leaves the indices' axes in place if they are neighbours, and else puts them first.
        let runs = items.chunk_by(|a, b| a.is_array() == b.is_array());
        let are_neighbours = runs.filter(|run| run[0].is_array()).count() == 1;
        let leading = if are_neighbours { indexed[0] } else { 0 };
        let others = (0..basic.len()).filter(|axis| !indexed.contains(axis));
        let order = Vec::from_iter(indexed.iter().copied().chain(others));
        let view = permuted(&array.get_item(PyTuple::new(py, basic)?)?, &order)?;
        Ok(Selection { view, indices, leading })
    }

    /// Rearranges `values`, which broadcast to `array[key]`, to broadcast to `view[indices]`.
    pub fn align(&self, values: &Object<'py>) -> PyResult<Object<'py>> {
        if self.leading == 0 {
            return Ok(values.clone());
        }
        let py = values.py();
        let values = match values.is_instance_of::<DeviceView>() {
            true => values.clone(),
            false => host::asarray(values, None)?.into_any(),
        };
        let of_indices =
            self.indices.iter().try_fold(0, |most, one| ndim(one).map(|n| n.max(most)))?;
        let (given, total) = (ndim(&values)?, of_indices + ndim(&self.view)? - self.indices.len());
        if given == 0 || given > total {
            return Ok(values);
        }
        let padding = PyTuple::new(py, (given..total).map(|_| py.None()))?;
        let mut order = Vec::from_iter(0..total);
        order[..self.leading + of_indices].rotate_left(self.leading);
        permuted(&values.get_item(padding)?, &order)
    }
}

fn ndim(array: &Object<'_>) -> PyResult<usize> {
    array.getattr("shape")?.len()
}

fn permuted<'py>(array: &Object<'py>, order: &[usize]) -> PyResult<Object<'py>> {
    match array.cast::<DeviceView>() {
        Ok(on_gpu) => on_gpu.get().permuted(array.py(), order),
        Err(_) => array.call_method1("transpose", (order,)),
    }
}
