//! Kernels that use no SIMD-group operation, on the device's own target and on the portable one.

use super::cpu::{dot, project, widen};
use super::{GPT4ALL, Kernel, MLX, OLD_MLX, halves, noise, q4_0, random};
use half::{bf16, f16};

const METALCORE: &str = "metalcore/core_kernels.metallib";
const MINISTARK: &str = "ministark/shaders.metallib";
const MSPLAT: &str = "msplat/default.metallib";

/// No multiple of a threadgroup, a SIMD-group or a word.
const COUNT: usize = 203;

fn pairwise<A: Copy, B>(a: &[A], b: &[A], operation: impl Fn(A, A) -> B) -> Vec<B> {
    a.iter().zip(b).map(|(&a, &b)| operation(a, b)).collect()
}

/// One thread an element, in a grid whose last threadgroup is smaller.
fn ragged(library: &str, entry: &str) -> Kernel {
    Kernel::new(library, entry).grid(&[COUNT], &[64])
}

#[test]
fn multiplies_bytes() {
    let [a, b] = [1, 2].map(|seed| random(seed, COUNT, |rng| rng.i8(..)));
    let product = pairwise(&a, &b, i8::wrapping_mul);
    ragged(OLD_MLX, "vvmulint8").input("a", &a).input("b", &b).gives("c", &product).check();
}

#[test]
fn divides_64_bit_integers() {
    let a = random(1, COUNT, |rng| rng.i64(..));
    let b = random(2, COUNT, |rng| rng.i64(..) >> rng.u32(..60) | 2);
    ragged(OLD_MLX, "vvdivmodint64")
        .input("a", &a)
        .input("b", &b)
        .gives("c", &pairwise(&a, &b, |a, b| a / b))
        .gives("d", &pairwise(&a, &b, |a, b| a % b))
        .check();
}

#[test]
fn divides_halves() {
    let [a, b] = [1, 2].map(|seed| halves(&noise(seed, COUNT, 30.0)));
    let quotient = pairwise(&a, &b, |a, b| f16::from_f64(a.to_f64() / b.to_f64()));
    ragged(OLD_MLX, "vvdivfloat16").input("a", &a).input("b", &b).gives("c", &quotient).check();
}

#[test]
fn adds_bfloats() {
    let [a, b] =
        [1, 2].map(|seed| random(seed, COUNT, |rng| bf16::from_f32(rng.f32() * 9.0 - 4.0)));
    let sum = pairwise(&a, &b, |a, b| a + b);
    ragged(OLD_MLX, "vvaddbfloat16").input("a", &a).input("b", &b).gives("c", &sum).check();
}

#[test]
fn rounds_floats_to_bfloats() {
    // Every other one is a tie.
    let x = random(1, COUNT, |rng| f32::from_bits(rng.u32(1 << 24..0x7f00_0000) & !0x7fff));
    let rounded: Vec<_> = x.iter().map(|&x| bf16::from_f32(x)).collect();
    ragged(OLD_MLX, "vcopyfloat32bfloat16").input("src", &x).gives("dst", &rounded).check();
}

#[test]
fn takes_sines_of_large_angles() {
    let x = random(1, COUNT, |rng| (rng.f32() * 40.0 - 4.0).exp2());
    let sines: Vec<f64> = widen(&x).into_iter().map(f64::sin).collect();
    ragged(OLD_MLX, "vsinfloat32").input("in", &x).gives_near::<f32>("out", &sines, 3e-7).check();
}

#[test]
fn copies_bytes_with_strides_in_a_grid_ragged_on_every_axis() {
    let (source, strides) = (random(1, 600, |rng| rng.u8(..)), [1, 61, 5]);
    let place = |i: usize| i / 77 * strides[0] + i / 11 % 7 * strides[1] + i % 11 * strides[2];
    Kernel::new(OLD_MLX, "gcopyuint8uint8_3")
        .grid(&[11, 7, 5], &[4, 3, 2])
        .input("src", &source)
        .input("src_strides", &strides.map(|stride| stride as u64))
        .gives("dst", &(0..5 * 77).map(|i| source[place(i)]).collect::<Vec<_>>())
        .check();
}

#[test]
fn hashes_with_threefry() {
    // The first test vector of Threefry-2x32 with 20 rounds is for a zero key and counter. One thread
    // with `odd` set hashes just that, and keeps the first word.
    Kernel::new(OLD_MLX, "rbitsc")
        .grid(&[3, 1], &[2, 1])
        .input("keys", &[0u32; 6])
        .input("odd", &[1u8])
        .input("bytes_per_key", &[4u32])
        .gives("out", &[0x6b20_0159u32; 3])
        .check();
}

#[test]
fn merge_sorts_in_threadgroup_memory() {
    let rows = random(1, 2 * 777, |rng| rng.i16(..));
    let mut sorted = rows.clone();
    sorted.chunks_mut(777).for_each(<[_]>::sort);
    Kernel::new(OLD_MLX, "block_merge_sort_int16_int16_bn128_tn8")
        .groups(&[1, 2], &[128, 1])
        .input("inp", &rows)
        .input("size_sorted_axis", &[777])
        .input("stride_sorted_axis", &[1])
        .input("stride_segment_axis", &[777])
        .gives("out", &sorted)
        .check();
}

#[test]
fn sorts_indices_in_a_threadgroup_argument() {
    let rows = noise(1, 3 * 50, 1.0);
    let orders = rows.chunks(50).flat_map(|row| {
        let mut order: Vec<i32> = (0..50).collect();
        order.sort_by(|&a, &b| row[a as usize].total_cmp(&row[b as usize]));
        order
    });
    Kernel::new(GPT4ALL, "kernel_argsort_f32_i32_asc")
        .groups(&[1, 3], &[64, 1])
        .threadgroup_memory(256)
        .input("x", &rows)
        .input("ncols", &[50i64])
        .input("ncols_pad", &[64i64])
        .gives("dst", &orders.collect::<Vec<_>>())
        .check();
}

#[test]
fn dequantises_rows_of_18_byte_blocks() {
    let ((blocks, weights), rows) = (q4_0(5 * 3), [4, 0, 3]);
    let chosen = rows.map(|row| &weights[row as usize * 96..][..96]).concat();
    Kernel::new(GPT4ALL, "kernel_get_rows_q4_0")
        .groups(&[3], &[4])
        .input("src0", &blocks)
        .input::<i32>("src1", &rows)
        .longs(&[("ne00", 96), ("nb01", 54), ("nb02", 0), ("nb10", 4), ("nb11", 0)])
        .longs(&[("nb1", 4 * 96), ("nb2", 0)])
        .gives_near::<f32>("dst", &chosen, 1e-3)
        .check();
}

#[test]
fn quantises_into_34_byte_blocks() {
    // Each block reaches 127, so its codes are the numbers themselves over the scale.
    let mut codes = random(1, 3 * 32, |rng| rng.i8(-126..127));
    codes.iter_mut().step_by(31).for_each(|code| *code = -127);
    let scale = |block: usize| 0.25 * (block + 1) as f32;
    let x: Vec<f32> = (0..96).map(|i| f32::from(codes[i]) * scale(i / 32)).collect();
    let blocks = codes.chunks(32).enumerate().flat_map(|(block, codes)| {
        let scale = f16::from_f32(scale(block)).to_le_bytes();
        scale.into_iter().chain(codes.iter().map(|&code| code as u8))
    });
    Kernel::new(GPT4ALL, "kernel_cpy_f32_q8_0")
        .groups(&[1], &[3])
        .input("src0", &x)
        .longs(&[("ne00", 96), ("ne01", 1), ("ne02", 1), ("ne0", 96), ("ne1", 1), ("ne2", 1)])
        .longs(&[("nb00", 4), ("nb01", 384), ("nb02", 384), ("nb03", 384)])
        .longs(&[("nb0", 34), ("nb1", 102), ("nb2", 102), ("nb3", 102)])
        .gives("dst", &blocks.collect::<Vec<_>>())
        .check();
}

#[test]
fn masks_with_infinity() {
    let x = noise(1, 2 * 5 * 9, 1.0);
    let masked = |i: usize| if i % 9 > 2 + i / 9 % 5 { f32::NEG_INFINITY } else { x[i] };
    Kernel::new(GPT4ALL, "kernel_diag_mask_inf")
        .grid(&[9, 5, 2], &[4, 4, 1])
        .input("src0", &x)
        .longs(&[("ne00", 9), ("ne01", 5)])
        .input("n_past", &[2])
        .gives("dst", &(0..x.len()).map(masked).collect::<Vec<_>>())
        .check();
}

fn gelu(x: f64) -> f64 {
    0.5 * x * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x.powi(3))).tanh())
}

#[test]
fn applies_gelu() {
    let x = noise(1, COUNT, 12.0);
    let y: Vec<f64> = widen(&x).into_iter().map(gelu).collect();
    ragged(GPT4ALL, "kernel_gelu").input("src0", &x).gives_near::<f32>("dst", &y, 1e-6).check();
}

#[test]
fn applies_gelu_to_bfloats() {
    let x = random(1, COUNT, |rng| bf16::from_f32(rng.f32() * 6.0 - 3.0));
    let y: Vec<f64> = widen(&x).into_iter().map(gelu).collect();
    ragged(METALCORE, "gelu_fwd_bfloat_scalar")
        .input("X", &x)
        .gives_near::<bf16>("Y", &y, 4e-3)
        .check();
}

#[test]
fn adds_floats_atomically() {
    // Whole numbers, so that the order of the additions cannot show.
    let places = random(1, COUNT, |rng| rng.u32(..7));
    let terms = random(2, COUNT, |rng| f32::from(rng.i8(..)));
    let mut sums = [0.5f32; 7];
    places.iter().zip(&terms).for_each(|(&place, term)| sums[place as usize] += term);
    ragged(METALCORE, "scatter_add_1d")
        .input("dst", &[0.5f32; 7])
        .input("index", &places)
        .input("src", &terms)
        .input("num_elements", &[COUNT as u32])
        .gives("dst", &sums)
        .check();
}

#[test]
fn factors_matrices_between_barriers_in_a_loop() {
    const N: usize = 11;
    let mut factors = widen(&noise(1, 2 * N * N, 0.5));
    for (index, row) in factors.chunks_mut(N).enumerate() {
        row[index % N..].fill(0.0);
        row[index % N] = 2.0;
    }
    let products = factors.chunks(N * N).flat_map(|factor| project(factor, factor, N));
    Kernel::new(METALCORE, "cholesky_batched_kernel")
        .groups(&[2], &[8])
        .threadgroup_memory((4 * N * N).next_multiple_of(16))
        .input("A", &products.map(|x| x as f32).collect::<Vec<_>>())
        .input("N", &[N as u32])
        .input("batch_size", &[2])
        .gives_near::<f32>("A", &factors, 1e-5)
        .check();
}

#[test]
fn multiplies_halves_by_quantised_bytes() {
    let (m, k, n) = (5, 24, 7);
    let [x, scales, zeros] =
        [(1, m * k), (2, 3 * n), (3, 3 * n)].map(|(seed, count)| halves(&noise(seed, count, 1.0)));
    let codes = random(4, k * n, |rng| rng.i8(..));
    let weight = |row: usize, column: usize| {
        let group = row / 8 * n + column;
        (f64::from(codes[row * n + column]) - zeros[group].to_f64()) * scales[group].to_f64()
    };
    let transposed: Vec<f64> = (0..n * k).map(|i| weight(i % k, i / k)).collect();
    Kernel::new(METALCORE, "matmul_int8_dequant_half")
        .groups(&[2, 2], &[4, 4])
        .input("X", &x)
        .input("W_q", &codes)
        .input("scales", &scales)
        .input("zeros", &zeros)
        .ints(&[("M", m), ("K", k), ("N", n), ("group_size", 8)])
        .gives_near::<f16>("Y", &project(&widen(&x), &transposed, k), 1e-3)
        .check();
}

#[test]
fn dequantises_three_bit_codes() {
    let bytes = random(1, 5 * 12, |rng| rng.u8(..));
    let [scales, biases] = [2, 3].map(|seed| halves(&noise(seed, 5, 1.0)));
    let bit = |index: usize| f64::from(bytes[index / 8] >> (index % 8) & 1);
    let weight = |i: usize| {
        let code = dot(&[bit(3 * i), bit(3 * i + 1), bit(3 * i + 2)], &[1.0, 2.0, 4.0]);
        code * scales[i / 32].to_f64() + biases[i / 32].to_f64()
    };
    Kernel::new(MLX, "affine_dequantize_float16_t_gs_32_b_3")
        .grid(&[20], &[8])
        .input("w", &bytes)
        .input("scales", &scales)
        .input("biases", &biases)
        .gives_near::<f16>("out", &(0..160).map(weight).collect::<Vec<_>>(), 2e-3)
        .check();
}

/// The prime 2⁶⁴ - 2³² + 1. Ministark keeps its field in Montgomery form, times 2⁶⁴.
const PRIME: u128 = 0xffff_ffff_0000_0001;

fn power(base: u128, exponent: u128) -> u128 {
    let step =
        |x: u128, bit: u32| x * x % PRIME * if exponent >> bit & 1 == 1 { base } else { 1 } % PRIME;
    (0..64).rev().fold(1, step)
}

fn montgomery(values: impl IntoIterator<Item = u128>) -> Vec<u64> {
    values.into_iter().map(|x| ((x << 64) % PRIME) as u64).collect()
}

#[test]
fn inverts_in_a_64_bit_field() {
    let x = random(1, 21, |rng| rng.u128(1..PRIME));
    Kernel::new(MINISTARK, "inverse_in_place_p18446744069414584321_fp")
        .grid(&[21], &[16])
        .input("dst", &montgomery(x.clone()))
        .gives("dst", &montgomery(x.iter().map(|&x| power(x, PRIME - 2))))
        .check();
}

#[test]
fn transforms_in_a_field_with_sizes_from_function_constants() {
    // 7 generates the field's group, so this is a 64th root of 1.
    let (x, root) = (random(1, 64, |rng| rng.u128(..PRIME)), power(7, (PRIME - 1) / 64));
    let reversed = |bits: u32| (0..1u128 << bits).map(move |i| i.reverse_bits() >> (128 - bits));
    let evaluate = |at: u128| x.iter().rfold(0, |sum, term| (sum * at + term) % PRIME);
    Kernel::new(MINISTARK, "fft_multiple_p18446744069414584321_fp")
        .groups(&[1], &[16])
        .threadgroup_memory(512)
        .constants(&[("N", 64), ("NUM_BOXES", 1), ("THREADGROUP_FFT_SIZE", 32)])
        .input("vals", &montgomery(x.clone()))
        .input("twiddles", &montgomery(reversed(5).map(|i| power(root, i))))
        .gives("vals", &montgomery(reversed(6).map(|i| evaluate(power(root, i)))))
        .check();
}

#[test]
fn permutes_structs_by_reversed_bits() {
    let x = random(1, 3 * 32, |rng| rng.u64(..));
    let permuted = (0..32u8).flat_map(|i| &x[3 * usize::from(i.reverse_bits() >> 3)..][..3]);
    Kernel::new(MINISTARK, "bit_reverse_p18446744069414584321_fq3")
        .grid(&[32], &[12])
        .constants(&[("N", 32)])
        .input("vals", &x)
        .gives("vals", &permuted.copied().collect::<Vec<_>>())
        .check();
}

#[test]
fn counts_digits_with_threadgroup_atomics() {
    let keys = random(1, 300, |rng| rng.i64(..) & !(0xd0 << 28));
    let mut counts = [0u32; 3 * 256];
    for (index, key) in keys.iter().enumerate() {
        counts[index / 256 * 256 + usize::from((key >> 28) as u8)] += 1;
    }
    Kernel::new(MSPLAT, "radix_sort_histogram_kernel")
        .groups(&[3], &[256])
        .input("keys_in", &keys)
        .ints(&[("capacity", 768), ("shift", 28), ("cum_tiles_hit", 300), ("num_points", 1)])
        .gives("counts", &counts)
        .check();
}

#[test]
fn takes_a_step_of_adam() {
    let [params, grads, means] = [1, 2, 3].map(|seed| noise(seed, COUNT, 1.0));
    let squares = random(4, COUNT, |rng| rng.f32());
    let new_means = pairwise(&widen(&means), &widen(&grads), |m, g| 0.75 * m + 0.25 * g);
    let new_squares = pairwise(&widen(&squares), &widen(&grads), |s, g| 0.875 * s + 0.125 * g * g);
    let steps = pairwise(&new_means, &new_squares, |m, s| 0.5 * m / (s.sqrt() / 0.25 + 0.0625));
    let settings = [
        ("step_size", 0.5f32),
        ("beta1", 0.75),
        ("beta2", 0.875),
        ("bc2_sqrt", 0.25),
        ("eps", 0.0625),
    ];
    settings
        .into_iter()
        .fold(ragged(MSPLAT, "fused_adam_kernel"), |kernel, (name, x)| kernel.input(name, &[x]))
        .input("params", &params)
        .input("grads", &grads)
        .input("exp_avg", &means)
        .input("exp_avg_sq", &squares)
        .ints(&[("n", COUNT)])
        .gives_near::<f32>("params", &pairwise(&widen(&params), &steps, |p, step| p - step), 1e-6)
        .gives_near::<f32>("exp_avg", &new_means, 1e-6)
        .gives_near::<f32>("exp_avg_sq", &new_squares, 1e-6)
        .check();
}

#[test]
fn sums_with_an_atomic() {
    let terms = random(1, COUNT, |rng| rng.u32(..));
    ragged("metal-rs/compute.metallib", "sum")
        .input("data", &terms)
        .input("sum", &[5u32])
        .gives("sum", &[terms.iter().copied().fold(5, u32::wrapping_add)])
        .check();
}

#[test]
fn copies_unaligned_bytes_in_air_2_0() {
    let source = random(1, 64, |rng| rng.u8(..));
    Kernel::new("gfx-hal/gfx-shaders-macos.metallib", "cs_copy_buffer")
        .groups(&[2], &[32])
        .input("dest", &[9u8; 48])
        .input("source", &source)
        .input("range", &[42, 3 << 16 | 5])
        .gives("dest", &[&[9; 3], &source[5..47], &[9; 3]].concat())
        .check();
}
