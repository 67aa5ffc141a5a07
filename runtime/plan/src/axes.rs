//! Turning operands' layouts into one iteration. Nothing here knows of dtypes' meaning or devices.

mod order;
pub mod overlap;

use std::cmp::Reverse;
use std::iter::zip;

pub use self::order::Order;
use crate::error::{Error, Result};
use crate::Access;
use crate::layout::{Dims, Layout, MAX_DIMS};

/// The shape to which all of `shapes` broadcast.
#[inline]
pub fn broadcast<'a>(
    shapes: impl Iterator<Item = &'a [usize]> + Clone,
) -> Result<Dims<usize>> {
    let mut rest = shapes.clone();
    let mut common = Dims::from_slice(rest.next().unwrap_or_default());
    for shape in rest {
        while common.len() < shape.len() {
            common.insert(0, 1);
        }
        for (common, &len) in zip(common.iter_mut().rev(), shape.iter().rev()) {
            if *common == 1 {
                *common = len;
            } else if len != 1 && len != *common {
                return Err(Error::Broadcast { shapes: shapes.map(<[usize]>::to_vec).collect() });
            }
        }
    }
    // Only another library's array can have so many.
    if common.len() > MAX_DIMS { Err(Error::TooManyDims(common.len())) } else { Ok(common) }
}

/// Flips, sorts and merges the axes of `lead`, so that it is walked forwards in as few axes as all
/// the operands allow.
///
/// `lead` is not empty, and each of `layouts` broadcasts to its shape. The matching one of `accesses`
/// starts with its layout's offset and no strides. This fills in the strides and `shape`.
#[inline]
pub fn merge_axes(
    lead: &Layout,
    layouts: &[Option<&Layout>],
    accesses: &mut [Access<'_>],
    shape: &mut Dims<usize>,
) {
    let (lens, lead_strides) = (lead.shape.as_slice(), lead.strides.as_slice());
    let mut axes = Dims::new();
    (0..lens.len()).filter(|&axis| lens[axis] > 1).for_each(|axis| axes.push(axis));
    axes.sort_unstable_by_key(|&axis| Reverse(lead_strides[axis].unsigned_abs()));

    for &axis in &axes {
        let (len, direction) = (lens[axis], if lead_strides[axis] < 0 { -1 } else { 1 });
        let stride_of = |layout: Option<&Layout>| {
            layout.map_or(0, |layout| direction * layout.broadcast_stride(axis, lens.len()))
        };
        let continues = |(layout, access): (&Option<&Layout>, &Access<'_>)| {
            access.strides.last().copied() == stride_of(*layout).checked_mul(len as isize)
        };
        let merges = !shape.is_empty() && zip(layouts, &*accesses).all(continues);
        let outer = if merges { shape.pop() } else { None };
        shape.push(outer.unwrap_or(1) * len);
        for (layout, access) in zip(layouts, &mut *accesses) {
            let stride = stride_of(*layout);
            if merges {
                access.strides.pop();
            }
            access.strides.push(stride);
            if direction < 0 {
                access.offset = access.offset.wrapping_add_signed(-stride * (len as isize - 1));
            }
        }
    }
    if shape.is_empty() {
        shape.push(1);
        for (layout, access) in zip(layouts, accesses) {
            access.strides.push(layout.is_some().into());
        }
    }
}
