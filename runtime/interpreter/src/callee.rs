//! The loops that interpreted IR can call.

use ufunc_ir::Scalar;
use ufunc_kernel::DType;
use ufunc_kernel::table::{Definition, Loop};

/// A loop whose operands and parameters are single numbers.
#[derive(Clone, Copy)]
pub struct Callee(pub(crate) &'static Loop);

impl PartialEq for Callee {
    fn eq(&self, other: &Callee) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Callee {
    /// `None` unless `selected` is such a loop of `definition`.
    ///
    /// # Panics
    ///
    /// If the loop does not describe its kernel truly.
    pub fn new(definition: &'static Definition, selected: &'static Loop) -> Option<Callee> {
        let is_plain = definition.loops.iter().any(|one| std::ptr::eq(one, selected))
            && definition.cores.iter().all(|core| core.is_empty())
            && definition.params.iter().all(|param| !param.is_table);
        is_plain.then(|| {
            Definition { loops: std::slice::from_ref(selected), rules: &[], ..*definition }.check();
            Callee(selected)
        })
    }

    /// The IR's type for each real part of a number of `dtype`.
    pub fn parts(dtype: DType) -> &'static [Scalar] {
        match dtype {
            DType::Bool => &[Scalar::Bool],
            DType::I8 => &[Scalar::I8],
            DType::U8 => &[Scalar::U8],
            DType::I16 => &[Scalar::I16],
            DType::U16 => &[Scalar::U16],
            DType::I32 => &[Scalar::I32],
            DType::U32 => &[Scalar::U32],
            DType::I64 => &[Scalar::I64],
            DType::U64 => &[Scalar::U64],
            DType::F64 => &[Scalar::F64],
            DType::C64 => &[Scalar::F32; 2],
            DType::C128 => &[Scalar::F64; 2],
            _ => &[Scalar::F32],
        }
    }
}
