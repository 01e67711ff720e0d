//! Launches MLX's compiled kernels on Vulkan, with the arguments that MLX gives them on Metal.
//!
//! Every matrix has one row a token. Where it holds several heads, they lie side by side.

use super::cpu::Quantised;
use super::{EPSILON, HEAD, ROPE_BASE};
use metal2vulkan::engine::{Device, Launch};
use metal2vulkan::{Library, Result, Shader};
use std::collections::btree_map::{BTreeMap, Entry};

/// The side of the square that one threadgroup of a matrix kernel computes.
const TILE: usize = 32;

pub struct Mlx<'a> {
    library: Library<'a>,
    device: &'a Device,
    /// Each kernel is translated when it is first needed.
    shaders: BTreeMap<&'static str, Shader>,
}

/// One launch, with each buffer under the name of its argument.
struct Call<'b> {
    kernel: &'static str,
    constants: &'b [(&'b str, bool)],
    groups: [usize; 3],
    threadgroup: [usize; 3],
    inputs: &'b [(&'b str, Vec<u8>)],
    /// The argument that takes the result, and how many floats that has.
    output: (&'b str, usize),
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn ints(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn longs(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect()
}

impl<'a> Mlx<'a> {
    pub fn new(metallib: &'a [u8], device: &'a Device) -> Result<Self> {
        Ok(Self { library: Library::open(metallib)?, device, shaders: BTreeMap::new() })
    }

    fn call(&mut self, call: Call<'_>) -> Result<Vec<f32>> {
        let shader = match self.shaders.entry(call.kernel) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut options = metal2vulkan::Options::default();
                options.target = self.device.target();
                let constants = call.constants.iter();
                options.constants =
                    constants.map(|(k, v)| (k.to_string(), v.to_string())).collect();
                new.insert(self.library.translate(call.kernel, &options)?)
            }
        };
        let index = |name: &str| {
            let descriptor = shader.reflection.descriptors.iter().find(|it| it.name == name);
            descriptor.and_then(|it| it.index).expect("the kernel has this argument")
        };
        let grid = [0, 1, 2].map(|axis| (call.groups[axis] * call.threadgroup[axis]) as u32);
        let mut launch = Launch::new(grid, call.threadgroup.map(|side| side as u32));
        launch.buffers.extend(call.inputs.iter().map(|(name, bytes)| (index(name), bytes.clone())));
        let output = index(call.output.0);
        launch.buffers.insert(output, vec![0; 4 * call.output.1]);
        self.device.run(shader, &mut launch)?;
        Ok(launch.buffers[&output].as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect())
    }

    pub fn rms_norm(&mut self, x: &[f32], gains: &[f32]) -> Result<Vec<f32>> {
        self.call(Call {
            kernel: "rmsfloat32",
            constants: &[],
            groups: [x.len() / gains.len(), 1, 1],
            // Whole SIMD-groups, with four elements a thread.
            threadgroup: [gains.len().div_ceil(4).next_multiple_of(32), 1, 1],
            inputs: &[
                ("x", floats(x)),
                ("w", floats(gains)),
                ("eps", floats(&[EPSILON])),
                ("axis_size", ints(&[gains.len()])),
                ("w_stride", ints(&[1])),
            ],
            output: ("out", x.len()),
        })
    }

    /// `x` times the transpose of `weights`. Both have rows of `width`.
    pub fn project(&mut self, x: &[f32], weights: &Quantised, width: usize) -> Result<Vec<f32>> {
        let (tokens, outputs) = (x.len() / width, 2 * weights.codes.len() / width);
        self.call(Call {
            kernel: "affine_qmm_t_float_gs_32_b_4_alN_false_batch_0",
            constants: &[],
            groups: [outputs.div_ceil(TILE), tokens.div_ceil(TILE), 1],
            threadgroup: [32, 2, 2],
            inputs: &[
                ("w", weights.codes.clone()),
                ("scales", floats(&weights.scales)),
                ("biases", floats(&weights.biases)),
                ("x", floats(x)),
                ("K", ints(&[width])),
                ("N", ints(&[outputs])),
                ("M", ints(&[tokens])),
            ],
            output: ("y", tokens * outputs),
        })
    }

    /// Rotary embedding of each head.
    pub fn rotate(&mut self, x: &[f32], heads: usize) -> Result<Vec<f32>> {
        let strides = longs(&[HEAD, heads * HEAD, 1]);
        self.call(Call {
            kernel: "rope_float32",
            constants: &[("forward", true), ("traditional", false), ("hs_transpose", false)],
            groups: [1, x.len() / (heads * HEAD), heads.div_ceil(4)],
            threadgroup: [HEAD / 2, 1, 1],
            inputs: &[
                ("in", floats(x)),
                ("offset", ints(&[0])),
                ("scale", floats(&[1.0])),
                ("strides", strides.clone()),
                ("out_strides", strides),
                ("offset_stride", longs(&[0])),
                ("n_head", ints(&[heads])),
                ("base", floats(&[ROPE_BASE.log2()])),
            ],
            output: ("out", x.len()),
        })
    }

    /// Causal attention. `k` and `v` may have fewer heads than `q`, which then share them.
    pub fn attend(&mut self, [q, k, v]: [&[f32]; 3], heads: usize) -> Result<Vec<f32>> {
        let (tokens, sharing) = (q.len() / (heads * HEAD), q.len() / k.len());
        let (tiles, whole, rest) = (tokens.div_ceil(TILE), tokens / TILE, tokens % TILE);
        let strides = |x: &[f32]| longs(&[x.len(), HEAD, x.len() / tokens]);
        // MLX's `AttnParams`.
        let params = [
            ints(&[1, heads, HEAD, tokens, tokens, sharing]),
            floats(&[1.0 / (HEAD as f32).sqrt()]),
            ints(&[tiles, tiles, whole, whole, rest, rest, 0]),
            [q, k, v, q].map(strides).concat(),
        ];
        self.call(Call {
            kernel: "steel_attention_float32_bq32_bk32_bd64_bv64_wm4_wn1_maskfloat32",
            constants: &[("align_Q", false), ("align_K", false), ("do_causal", true)],
            groups: [tiles, heads, 1],
            threadgroup: [32, 4, 1],
            inputs: &[
                ("Q", floats(q)),
                ("K", floats(k)),
                ("V", floats(v)),
                ("params", params.concat()),
            ],
            output: ("O", q.len()),
        })
    }

    pub fn sigmoid(&mut self, x: &[f32]) -> Result<Vec<f32>> {
        self.each("v_Sigmoidfloat32float32", &[("in", x)], "out")
    }

    pub fn add(&mut self, a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
        self.each("vv_Addfloat32", &[("a", a), ("b", b)], "c")
    }

    pub fn multiply(&mut self, a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
        self.each("vv_Multiplyfloat32", &[("a", a), ("b", b)], "c")
    }

    /// Runs a kernel that takes one element a thread, on whole multiples of 32 elements.
    fn each(
        &mut self,
        kernel: &'static str,
        operands: &[(&str, &[f32])],
        output: &str,
    ) -> Result<Vec<f32>> {
        let size = operands[0].1.len();
        let operands = operands.iter().map(|&(name, values)| (name, floats(values)));
        self.call(Call {
            kernel,
            constants: &[],
            groups: [size / 32, 1, 1],
            threadgroup: [32, 1, 1],
            inputs: &operands.chain([("size", ints(&[size]))]).collect::<Vec<_>>(),
            output: (output, size),
        })
    }
}
