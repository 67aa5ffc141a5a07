//! How a tree loads its input: up to 16 bytes at once, along whichever axis is contiguous.

use crate::DType;
use crate::gpu::elementwise::list;
use crate::gpu::methods::Driver;
use crate::gpu::methods::space::{Role, Space};
use crate::gpu::methods::team::MAX_ITEM_BYTES;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::{extract, raw_type, raw_words};

const VECTOR_BYTES: usize = 16;

/// An input below this size is not worth a shader of its own.
const WORTH_TUNING: usize = 1 << 12;

/// Each element that an invocation loads at once has its copy of the body, and these limit the cost of
/// the copies. A software driver compiles slowly.
const HARDWARE_BUDGET: usize = 2048;
const SOFTWARE_BUDGET: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::gpu::methods) struct Loads {
    /// The number of elements in one load.
    lanes: usize,
    /// Whether they belong to neighbouring lines, rather than to one.
    across: bool,
    /// The dtype of the elements, where the input's own is that of whole loads.
    stored: Option<DType>,
    /// Whether an invocation makes four loads before it uses any.
    in_fours: bool,
}

impl Loads {
    pub const SINGLE: Loads = Loads { lanes: 1, across: false, stored: None, in_fours: false };

    pub fn choose(driver: Driver<'_>, space: &Space) -> Loads {
        let is_software = driver.gpu.dialect.software;
        let budget = if is_software { SOFTWARE_BUDGET } else { HARDWARE_BUDGET };
        let copies = budget / driver.operation.selected.code.profile().cost.max(2) as usize;
        let is_small = space.lines() * space.positions() < WORTH_TUNING;
        let scalars = Loads { in_fours: true, ..Loads::SINGLE };
        let Some(input) = space.member(Role::Input) else { return Loads::SINGLE };
        if copies < 4 || space.has(Role::Mask) || (is_small && is_software) {
            return Loads::SINGLE;
        } else if is_small {
            return scalars;
        }

        let (size, across) = (input.dtype.size(), !space.runs_along_lines());
        let axis = lane_axis(space, across);
        let others = input.strides.iter().enumerate().filter(|&(other, _)| other != axis);
        let multiples = others
            .fold(input.offset | space.shape[axis], |all, (_, stride)| all | stride.unsigned_abs());
        let mut lanes = (VECTOR_BYTES / size).min(1 << multiples.trailing_zeros());
        lanes = lanes.min(1 << (copies / 4).ilog2());
        if across {
            lanes = lanes.min(MAX_ITEM_BYTES / (4 * raw_words(driver.held())));
        }
        match input.strides[axis] == 1 && lanes > 1 && lanes * size >= 4 {
            true => Loads { lanes, across, stored: Some(input.dtype), in_fours: true },
            false => scalars,
        }
    }

    /// The number of lines in one load.
    pub fn width(self) -> usize {
        if self.across { self.lanes } else { 1 }
    }

    /// The numbers of lines and positions that [`Loads::group`] will leave.
    pub fn counts(self, space: &Space) -> [usize; 2] {
        [space.lines() / self.width(), space.positions() / (self.lanes / self.width())]
    }

    /// Makes each load one element of the input, and appends an extra axis for the lines in a load.
    pub fn group(self, mut space: Space) -> Space {
        let (axis, lanes) = (lane_axis(&space, self.across), self.lanes as isize);
        let within = space.push_extra(self.width());
        space.shape[axis] /= self.lanes;
        for member in &mut space.members {
            member.strides[within] = member.strides[axis];
            member.strides[axis] *= lanes;
            if member.role == Role::Input {
                member.dtype = self.load_dtype(member.dtype);
                member.offset /= self.lanes;
                member.strides[within] = 0;
                member.strides.iter_mut().for_each(|stride| *stride /= lanes);
            }
        }
        space
    }

    /// Defines `IN_FOURS`, and `item_of`, which makes an `Item` of one load.
    pub fn define(self, shader: &mut Shader, stored: DType) {
        let element = |lane| format!("as_second({})", self.lane(stored, lane));
        let mut parts = Vec::from_iter((0..self.lanes).map(element));
        while parts.len() > self.width() {
            parts = parts.chunks(2).map(|pair| format!("combine({})", pair.join(", "))).collect();
        }
        let raw = raw_type(self.load_dtype(stored));
        shader.line(format!("const IN_FOURS = {};", self.in_fours));
        shader.line(format!("fn item_of(raw: {raw}) -> Item {{ return Item({}); }}", list(parts)));
    }

    /// A dtype of the size of one load.
    fn load_dtype(self, stored: DType) -> DType {
        match self.lanes * stored.size() {
            _ if self.lanes == 1 => stored,
            4 => DType::U32,
            8 => DType::U64,
            _ => DType::C128,
        }
    }

    /// An expression for one raw element of the load `raw`.
    fn lane(self, stored: DType, lane: usize) -> String {
        let (word, bit) = (lane * stored.size() / 4, lane * stored.size() % 4 * 8);
        let words = match raw_words(self.load_dtype(stored)) {
            1 => "raw".to_owned(),
            _ => format!("raw.{}", &"xyzw"[word..][..raw_words(stored)]),
        };
        if stored.size() < 4 { extract(stored, &words, &format!("{bit}u")) } else { words }
    }
}

fn lane_axis(space: &Space, across: bool) -> usize {
    (if across { space.outer() } else { space.inner() }).end - 1
}
