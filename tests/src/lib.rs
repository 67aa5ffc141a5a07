//! What the test binaries share: numbers of any dtype, the places to run, and reference files.

mod case;
mod inputs;
#[cfg(doctest)]
mod manual;
pub mod sample;
mod target;
mod value;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use ufuncs::{CATALOG, Ufunc};

pub use case::{Case, Failures};
pub use inputs::{random_value, special_values};
pub use target::{Target, gpu};
pub use value::{Format, Value, array, values};

/// The function of the catalog with this name or alias.
pub fn ufunc_named(name: &str) -> &'static Ufunc {
    let entry = CATALOG
        .iter()
        .find(|entry| entry.ufunc().name() == name || entry.aliases().any(|alias| alias == name));
    entry.unwrap_or_else(|| panic!("the catalog has no {name}")).ufunc()
}

/// Whether `ufunc` takes and gives single numbers.
pub fn is_elementwise(ufunc: &Ufunc) -> bool {
    !ufunc.is_reduction() && ufunc.core_shapes().iter().all(|core| core.is_empty())
}

/// A file under `UFUNC_REFERENCE_DIR`. Without that variable, it says that the test is skipped.
pub fn reference_file(path: &str) -> Option<String> {
    let Some(directory) = std::env::var_os("UFUNC_REFERENCE_DIR") else {
        report_skipped(format_args!("{path}: set UFUNC_REFERENCE_DIR to the folder that holds it"));
        return None;
    };
    let path = Path::new(&directory).join(path);
    Some(std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}")))
}

/// Says what was skipped and why. Unlike `eprintln!`, it is not hidden when the test passes.
pub fn report_skipped(what: impl Display) {
    _ = writeln!(std::io::stderr(), "skipped {what}");
}
