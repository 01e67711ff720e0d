//! NumPy's `.npy` files, for arrays of little-endian scalars in C order.

use super::values::{Kind, SCALARS, Scalar};
use crate::error::{Error, Result};
use crate::ir::Float;

const MAGIC: &[u8] = b"\x93NUMPY";

/// The element type and dimensions of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// NumPy's name for the type, such as `<f4`.
    descr: String,
    dimensions: Vec<usize>,
}

/// NumPy has no `bfloat`, so such values are stored as their bits.
fn descr(scalar: Scalar) -> String {
    let letter = match scalar.kind {
        Kind::Unsigned | Kind::Hexadecimal | Kind::Float(Float::BFloat) => 'u',
        Kind::Signed => 'i',
        Kind::Float(_) => 'f',
    };
    format!("{}{letter}{}", if scalar.bytes == 1 { '|' } else { '<' }, scalar.bytes)
}

impl Shape {
    /// One dimension that covers `length` bytes, of `scalar` if they divide evenly.
    pub fn flat(scalar: Scalar, length: usize) -> Self {
        let scalar = if length.is_multiple_of(scalar.bytes) { scalar } else { Scalar::BYTE };
        Self { descr: descr(scalar), dimensions: vec![length / scalar.bytes] }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        SCALARS.into_iter().find(|&scalar| descr(scalar) == self.descr)
    }
}

/// Splits a file into its shape and its elements.
pub fn read(file: &[u8]) -> Result<(Shape, &[u8])> {
    let Some((shape, fortran_order, data)) = split(file) else {
        return Err(Error::malformed("this is not a NumPy array of numbers"));
    };
    let Shape { descr, dimensions } = &shape;
    if fortran_order && dimensions.iter().filter(|&&size| size > 1).count() > 1 {
        return Err(Error::unsupported("an array in Fortran order; use `np.ascontiguousarray`"));
    }
    let element = descr
        .strip_prefix(['<', '|'])
        .and_then(|rest| rest.strip_prefix(['b', 'i', 'u', 'f', 'c', 'V'])?.parse::<usize>().ok());
    let element = element.ok_or_else(|| Error::unsupported(format!("an array of `{descr}`")))?;
    let length = dimensions.iter().fold(element, |product, &size| product.saturating_mul(size));
    if length != data.len() {
        let message = format!("the array's shape takes {length} bytes, and it has {}", data.len());
        return Err(Error::malformed(message));
    }
    Ok((shape, data))
}

fn split(file: &[u8]) -> Option<(Shape, bool, &[u8])> {
    let (length, rest) = match *file.strip_prefix(MAGIC)? {
        [1, 0, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, 0, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    let header = str::from_utf8(header).ok()?.replace(' ', "").replace('"', "'");
    let between = |before: &str, after| Some(header.split_once(before)?.1.split_once(after)?.0);
    let dimensions = between("'shape':(", ')')?.split_terminator(',').map(|size| size.parse().ok());
    let dimensions = dimensions.collect::<Option<_>>()?;
    let shape = Shape { descr: between("'descr':'", '\'')?.into(), dimensions };
    Some((shape, header.contains("'fortran_order':True"), data))
}

/// A file of version 2, whose header can have any length, only where version 1 cannot hold it.
pub fn write(Shape { descr, dimensions }: &Shape, data: &[u8]) -> Vec<u8> {
    const ALIGNMENT: usize = 64;
    let sizes: Vec<_> = dimensions.iter().map(usize::to_string).collect();
    let sizes = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let version = if header.len() + ALIGNMENT <= u16::MAX.into() { 1 } else { 2 };
    let start = MAGIC.len() + 2 + 2 * version;
    let length = (start + header.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let padding = " ".repeat(length - header.len() - 1) + "\n";
    let length = &(length as u32).to_le_bytes()[..2 * version];
    [MAGIC, &[version as u8, 0], length, header.as_bytes(), padding.as_bytes(), data].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file as `np.save` writes it.
    fn saved(header: &str, data: &[u8]) -> Vec<u8> {
        [b"\x93NUMPY\x01\x00v\x00", format!("{header:117}\n").as_bytes(), data].concat()
    }

    #[test]
    fn an_array_keeps_its_type_and_shape() {
        let file = saved("{'descr': '<f2', 'fortran_order': False, 'shape': (2, 3), }", &[7; 12]);
        let (shape, data) = read(&file).unwrap();
        assert_eq!((shape.scalar().unwrap().name, &shape.dimensions[..]), ("f16", &[2, 3][..]));
        assert_eq!(write(&shape, data), file);
    }

    #[test]
    fn an_array_whose_bytes_would_be_misread_is_refused() {
        for (descr, order, shape, cause) in [
            ("'>u4'", "False", "(4,)", "`>u4`"),
            ("'<u4'", "True", "(2, 2)", "Fortran"),
            ("'<u4'", "False", "(5,)", "takes 20 bytes, and it has 16"),
            ("[('a', '<u4')]", "False", "(4,)", "not a NumPy array of numbers"),
        ] {
            let header =
                format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}");
            assert!(read(&saved(&header, &[0; 16])).unwrap_err().message().contains(cause));
        }
    }
}
