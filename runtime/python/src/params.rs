//! `#[param]` arguments. A struct is a dict, an array or tuple a sequence, and a variant its name.
//!
//! The runtime knows only the numbers inside those, by paths such as `gas.model` and `rows[0].1`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PySet, PyString};
use ufunc_runtime::{Parameter, Ufunc};

use crate::arguments::Arguments;
use crate::input::Value;

type Values<'py> = Vec<(&'static str, Value<'py>)>;

/// The first parameter of each argument. Those of one argument all have a default, or none has.
pub fn by_argument(ufunc: &Ufunc) -> Vec<Parameter> {
    let mut params = Vec::from_iter(ufunc.params());
    params.dedup_by_key(|param| param.argument);
    params
}

/// The value of each parameter that is given.
#[inline]
pub fn params<'py>(arguments: &Arguments<'py>) -> PyResult<Values<'py>> {
    let mut values = Vec::new();
    for (name, value) in arguments.params.iter().filter(|(_, value)| !value.is_none()) {
        let inside =
            Vec::from_iter(arguments.ufunc.params().filter(|param| param.argument == *name));
        read(arguments, name, &inside, value, &mut values)?;
    }
    Ok(values)
}

/// Reads the part at `path`, which holds the parameters `inside`.
fn read<'py>(
    arguments: &Arguments<'py>,
    path: &str,
    inside: &[Parameter],
    value: &Bound<'py, PyAny>,
    values: &mut Values<'py>,
) -> PyResult<()> {
    if let [param] = inside
        && param.name == path
    {
        values.push((param.name, leaf(arguments, param, value)?));
        return Ok(());
    }
    // The path of the field or element that holds a parameter.
    let part_of = |param: &Parameter| {
        let step = param.name[path.len() + 1..].find(['.', '[']);
        step.map_or(param.name, |step| &param.name[..path.len() + 1 + step])
    };
    let parts = Vec::from_iter(inside.chunk_by(|a, b| part_of(a) == part_of(b)));
    let keys = Vec::from_iter(parts.iter().map(|part| &part_of(&part[0])[path.len() + 1..]));
    let given = match keys.iter().all(|key| key.starts_with(|first: char| first.is_ascii_digit())) {
        true => elements(arguments, path, keys.len(), value)?,
        false => fields(arguments, path, &keys, value)?,
    };
    for ((part, key), value) in parts.into_iter().zip(keys).zip(given) {
        match value {
            Some(value) => read(arguments, part_of(&part[0]), part, &value, values)?,
            None if part[0].has_default => {}
            None => return Err(arguments.misuse(&format!("needs the key '{key}' in '{path}'"))),
        }
    }
    Ok(())
}

type Parts<'py> = Vec<Option<Bound<'py, PyAny>>>;

fn elements<'py>(
    arguments: &Arguments<'py>,
    path: &str,
    count: usize,
    value: &Bound<'py, PyAny>,
) -> PyResult<Parts<'py>> {
    let is_other = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyDict>()
        || value.is_instance_of::<PySet>();
    let Some(len) = value.len().ok().filter(|_| !is_other) else {
        return Err(wrong_kind(arguments, path, &format!("a sequence of {count}"), value));
    };
    if len != count {
        let name = arguments.ufunc.name();
        return Err(PyValueError::new_err(format!(
            "{name}: '{path}' must have length {count}, not {len}"
        )));
    }
    (0..count).map(|at| value.get_item(at).map(Some)).collect()
}

fn fields<'py>(
    arguments: &Arguments<'py>,
    path: &str,
    keys: &[&str],
    value: &Bound<'py, PyAny>,
) -> PyResult<Parts<'py>> {
    let Ok(dict) = value.cast::<PyMapping>() else {
        return Err(wrong_kind(arguments, path, &format!("a dict of {}", quoted(keys)), value));
    };
    for key in dict.keys()? {
        if !key.extract::<String>().is_ok_and(|key| keys.contains(&&*key)) {
            let (key, known) = (key.repr()?, quoted(keys));
            return Err(
                arguments.misuse(&format!("has no key {key} in '{path}'; there are {known}"))
            );
        }
    }
    keys.iter().map(|key| dict.contains(key)?.then(|| dict.get_item(key)).transpose()).collect()
}

fn leaf<'py>(
    arguments: &Arguments<'py>,
    param: &Parameter,
    value: &Bound<'py, PyAny>,
) -> PyResult<Value<'py>> {
    if param.variants.is_empty() {
        let is_inner = param.name != param.argument;
        if is_inner
            && (value.is_none()
                || value.is_instance_of::<PyString>()
                || value.is_instance_of::<PyDict>())
        {
            return Err(wrong_kind(arguments, param.name, "a number", value));
        }
        return Value::finite(value);
    }
    let names = Vec::from_iter(param.variants.iter().map(|(name, _)| *name));
    let expected = || format!("one of {}", quoted(&names));
    let Ok(given) = value.cast::<PyString>() else {
        return Err(wrong_kind(arguments, param.name, &expected(), value));
    };
    match param.variants.iter().find(|(name, _)| given == *name) {
        Some(&(_, discriminant)) => Ok(Value::Number(discriminant.into())),
        None => {
            let (name, path, given) = (arguments.ufunc.name(), param.name, given.repr()?);
            Err(PyValueError::new_err(format!(
                "{name}: '{path}' must be {}, not {given}",
                expected()
            )))
        }
    }
}

fn wrong_kind(
    arguments: &Arguments<'_>,
    path: &str,
    expected: &str,
    value: &Bound<'_, PyAny>,
) -> PyErr {
    match value.get_type().name() {
        Ok(found) => arguments.misuse(&format!("takes {expected} for '{path}', not {found}")),
        Err(error) => error,
    }
}

pub fn quoted(names: &[&str]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("'{name}'"))).join(", ")
}
