#![forbid(unsafe_code)]

use runtime::__private::table::{Definition, Loop};
use runtime::__private::{cast, operators};
use runtime::{DType, Ufunc};

// The kernel would read and write eight bytes for each one that the arrays have.
static BYTES: Definition = Definition {
    loops: &[Loop {
        code: cast::between(DType::F64, DType::F64).code,
        ..*cast::between(DType::U8, DType::U8)
    }],
    ..*operators::invert::DEFINITION
};
static FORGED: Ufunc = Ufunc::new(&BYTES);

fn main() {}
