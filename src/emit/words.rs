//! The binary form of instructions and strings.

use spirv::{Op, Word};

/// Names are cut to this many bytes, which keeps an instruction far below its 65,535 words.
const LONGEST_STRING: usize = 1024;

/// A run of encoded instructions.
#[derive(Default)]
pub struct Section(pub Vec<Word>);

impl Section {
    pub fn push<'a>(&mut self, op: Op, operands: impl IntoIterator<Item = &'a Word>) {
        let start = self.0.len();
        self.0.push(op as Word);
        self.0.extend(operands);
        self.0[start] |= ((self.0.len() - start) as Word) << 16;
    }
}

/// A literal string: UTF-8, ended by a zero byte and padded to whole words.
pub fn string(text: &str) -> Vec<Word> {
    let text = &text[..text.floor_char_boundary(LONGEST_STRING)];
    let mut bytes: Vec<u8> = text.bytes().filter(|&byte| byte != 0).collect();
    bytes.resize(bytes.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&chunk| Word::from_le_bytes(chunk)).collect()
}

/// A literal number of a type with this many bits.
pub fn literal(value: u64, bits: u32) -> smallvec::SmallVec<[Word; 2]> {
    [value as Word, (value >> 32) as Word].into_iter().take(bits.div_ceil(32) as usize).collect()
}
