//! The operations of a transformer in plain `f64` loops. A matrix is its rows, one after another.

/// Weights share a scale and a bias in groups of this many.
pub const GROUP: usize = 32;

/// A matrix in MLX's affine 4-bit format: each weight is `scale * code + bias`.
pub struct Quantised {
    /// Two codes a byte, the first in the low half.
    pub codes: Vec<u8>,
    pub scales: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Quantised {
    /// Spreads the 16 codes of each group evenly from its least weight to its greatest.
    pub fn new(weights: &[f32]) -> Self {
        let mut matrix = Self { codes: vec![], scales: vec![], biases: vec![] };
        for group in weights.chunks(GROUP) {
            let least = group.iter().copied().fold(f32::INFINITY, f32::min);
            let scale = (group.iter().copied().fold(least, f32::max) - least) / 15.0;
            let code = |weight: f32| ((weight - least) / scale).round() as u8;
            matrix.codes.extend(group.chunks(2).map(|pair| code(pair[0]) | code(pair[1]) << 4));
            matrix.scales.push(scale);
            matrix.biases.push(least);
        }
        matrix
    }

    pub fn weights(&self) -> Vec<f64> {
        let codes = self.codes.iter().flat_map(|byte| [byte & 15, byte >> 4]);
        let weight = |(index, code): (usize, u8)| {
            f64::from(self.scales[index / GROUP]) * f64::from(code)
                + f64::from(self.biases[index / GROUP])
        };
        codes.enumerate().map(weight).collect()
    }
}

pub fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `x` times the transpose of `weights`. Both have rows of `width`.
pub fn project(x: &[f64], weights: &[f64], width: usize) -> Vec<f64> {
    x.chunks(width).flat_map(|row| weights.chunks(width).map(|other| dot(row, other))).collect()
}

/// Divides each row by its root mean square, and multiplies it by `gains`.
pub fn rms_norm(x: &[f64], gains: &[f64], epsilon: f64) -> Vec<f64> {
    let rows = x.chunks(gains.len()).flat_map(|row| {
        let size = (dot(row, row) / row.len() as f64 + epsilon).sqrt();
        row.iter().zip(gains).map(move |(x, gain)| x / size * gain)
    });
    rows.collect()
}

pub fn softmax(row: &[f64]) -> Vec<f64> {
    let greatest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = row.iter().map(|x| (x - greatest).exp()).sum();
    row.iter().map(|x| (x - greatest).exp() / total).collect()
}

/// Rotary embedding of one head: turns element `i` of each half of a row by the row's position
/// times `base^(-2i / width)`.
pub fn rotate(head: &[f64], width: usize, base: f64) -> Vec<f64> {
    let mut turned = head.to_vec();
    for (position, row) in turned.chunks_mut(width).enumerate() {
        let (left, right) = row.split_at_mut(width / 2);
        for (i, (x, y)) in left.iter_mut().zip(right).enumerate() {
            let (sin, cos) =
                (position as f64 * base.powf(-2.0 * i as f64 / width as f64)).sin_cos();
            (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
        }
    }
    turned
}

/// Scaled dot-product attention of one head. If it is `causal`, the last query sees every key, and
/// each query one key fewer than the next.
pub fn attend([q, k, v]: [&[f64]; 3], width: usize, causal: bool) -> Vec<f64> {
    let mut result = vec![0.0; q.len()];
    for (index, (query, out)) in q.chunks(width).zip(result.chunks_mut(width)).enumerate() {
        let hidden = if causal { q.len() - (index + 1) * width } else { 0 };
        let keys = k[..k.len() - hidden].chunks(width);
        let scores: Vec<f64> = keys.map(|key| dot(query, key) / (width as f64).sqrt()).collect();
        for (share, value) in softmax(&scores).into_iter().zip(v.chunks(width)) {
            out.iter_mut().zip(value).for_each(|(out, value)| *out += share * value);
        }
    }
    result
}
