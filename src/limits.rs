//! The stated limits on input. Each is far above anything that Apple's compiler has been seen to
//! produce, and keeps time, memory and stack bounded on input that it did not produce.

/// Bytes of one module, as text or bitcode.
pub const MODULE_BYTES: usize = 256 << 20;
/// Bytes that are read from a pipe or a device, which may never end.
#[cfg(feature = "archives")]
pub const STREAM_BYTES: u64 = 1 << 30;
/// Bytes of the members of one archive or folder that are kept in memory.
#[cfg(feature = "archives")]
pub const HELD_BYTES: u64 = 1 << 30;
/// Bytes that are inflated from one archive or folder: its members, and the Mach-O files searched.
#[cfg(feature = "archives")]
pub const INFLATED_BYTES: u64 = 8 << 30;
/// Depth of types, constants and metadata inside one another.
pub const NESTING: u32 = 64;
/// Bytes of one type.
pub const TYPE_BYTES: u64 = u32::MAX as u64;
/// Bits of one integer.
pub const INTEGER_BITS: u32 = 4096;
/// Scalars in one SSA value.
pub const VALUE_SCALARS: u64 = 1 << 14;
/// Bytes of one variable in thread or threadgroup memory, or of one constant table.
pub const OBJECT_BYTES: u64 = 16 << 20;
/// Instructions and blocks of the entry point, at any time after inlining.
pub const INSTRUCTIONS: usize = 4_000_000;
/// Calls of one cycle of recursive functions that are in progress at once.
pub const CALL_DEPTH: u32 = 4096;
/// Instructions of a cycle of recursive functions that needs a copy for each call.
pub const UNROLLED_CALLS: u64 = 1 << 16;
/// The depth of such a cycle. Its copies lie inside one another, which takes long to structure.
pub const UNROLLED_DEPTH: u32 = 256;
/// Selections and loops inside one another in the output, as SPIR-V allows.
pub const CONTROL_NESTING: usize = 1023;
/// Values that bitcode's abbreviations and references may expand to, for each of its bytes.
pub const BITCODE_GROWTH: u64 = 64;
/// The same, for a whole module.
pub const BITCODE_VALUES: u64 = 1 << 26;
/// Members of one buffer's type, with each element of an array of resources counted.
pub const MEMBERS: usize = 1 << 20;
/// Elements of a constant table that is indexed at run time: what one SPIR-V instruction holds.
pub const TABLE_CELLS: usize = 65_532;
/// Rows or columns of the tile that one tensor operation computes.
pub const TENSOR_SIDE: u32 = 1 << 14;
/// Elements of a cooperative tensor for each thread of its scope.
pub const TENSOR_CELLS: u32 = 1024;
