//! What the tests share: the tools and corpus in `.cache`, the command, and a lavapipe device.
//!
//! Whatever is missing fails the test and says how to install it.

mod command;
mod device;
mod faults;
mod installed;
mod outcome;

pub use command::*;
pub use device::*;
pub use faults::*;
pub use installed::*;
pub use outcome::*;

use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The bytes of a buffer that holds these values.
pub fn bytes<T: IntoBytes + Immutable>(values: &[T]) -> Vec<u8> {
    values.as_bytes().to_vec()
}

/// The values in a buffer.
pub fn values<T: FromBytes>(bytes: &[u8]) -> Vec<T> {
    let read = |value| T::read_from_bytes(value).expect("a whole number of values");
    bytes.chunks(size_of::<T>()).map(read).collect()
}

/// Inline `DATA` for some bytes.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold("hex:".into(), |text, byte| text + &format!("{byte:02x}"))
}
