//! Stated limits. Input past one is refused before it can cost much.

/// Inputs and outputs of one ufunc, together. The runtime's tables state the same figure.
pub const OPERANDS: usize = 32;

/// Loops of one function.
pub const LOOPS: usize = 4096;

/// Elements of one array, nested ones included.
pub const SCALARS: u32 = 4096;

/// Elements in the core of an input or output. A shader moves each with code of its own.
pub const CORE: usize = 256;

/// Imports of one invocation. Each takes two of rustc's 128 levels of macro expansion.
pub const IMPORTS: usize = 48;

/// Nested expressions, and chained calls or constants.
pub const NESTING: usize = 200;

/// Nested branches and loops. WGSL allows 127 levels of braces.
pub const BLOCK_NESTING: usize = 100;

/// Steps of a `for` over a constant range that is unrolled.
pub const UNROLLED_RANGE: u64 = 32;

/// Steps of a `for` over an array that is unrolled.
pub const UNROLLED_ARRAY: u64 = 64;

/// Copies of a body that nested unrolled loops may make.
pub const UNROLLED_COPIES: u64 = 256;

/// Scalars and arrays in one tuple or struct, nested ones included.
pub const FIELDS: usize = 128;

/// Nodes in the tree of one type; more than any type within the other limits needs.
pub const TYPE_SIZE: usize = 16 * FIELDS;

/// Parameters of one ufunc, counting each number and enum of a group. A kernel takes each as an
/// argument, and WGSL allows 255 arguments, of which a complex number takes two.
pub const PARAMETERS: usize = 64;

/// Ways in which a pattern whose alternatives bind names can match.
pub const ALTERNATIVES: usize = 64;
