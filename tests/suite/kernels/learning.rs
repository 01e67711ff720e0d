//! Machine-learning kernels, which count on 32 lanes, 8×8 matrices and pointers inside buffers, on
//! subgroups of 4, 8 and 16. No size is a multiple of the kernel's tile.

use super::cpu::{self, Quantised, attend, project, widen};
use super::{GPT4ALL, Kernel, MLX, OLD_MLX, halves, noise, q4_0, random};
use crate::support::bytes;
use half::f16;

/// A kernel that gives each of 3 rows of 333 a threadgroup, four elements a thread.
fn by_rows(entry: &str) -> (Kernel, Vec<f32>) {
    (Kernel::new(MLX, entry).groups(&[3], &[96]).ints(&[("axis_size", 333)]), noise(1, 999, 6.0))
}

#[test]
fn softmax() {
    let (kernel, x) = by_rows("block_softmax_float32");
    let y: Vec<f64> = widen(&x).chunks(333).flat_map(cpu::softmax).collect();
    kernel.input("in", &x).gives_near::<f32>("out", &y, 1e-5).check_at_each_width();
}

#[test]
fn rms_norm() {
    let ((kernel, x), gains) = (by_rows("rmsfloat32"), noise(2, 333, 2.0));
    kernel
        .input("x", &x)
        .input("w", &gains)
        .input("eps", &[0.5f32])
        .ints(&[("w_stride", 1)])
        .gives_near::<f32>("out", &cpu::rms_norm(&widen(&x), &widen(&gains), 0.5), 1e-5)
        .check_at_each_width();
}

#[test]
fn layer_norm() {
    // Eight elements a thread. A thread with none would write outside an array of its own.
    let x = noise(1, 3 * 509, 6.0);
    let [gains, biases] = [2, 3].map(|seed| noise(seed, 509, 2.0));
    let mut centred = widen(&x);
    for row in centred.chunks_mut(509) {
        let mean = row.iter().sum::<f64>() / 509.0;
        row.iter_mut().for_each(|x| *x -= mean);
    }
    let mut y = cpu::rms_norm(&centred, &widen(&gains), 0.5);
    y.iter_mut().zip(widen(&biases).iter().cycle()).for_each(|(y, bias)| *y += bias);
    Kernel::new(MLX, "layer_normfloat32")
        .groups(&[3], &[64])
        .input("x", &x)
        .input("w", &gains)
        .input("b", &biases)
        .input("eps", &[0.5f32])
        .ints(&[("axis_size", 509), ("w_stride", 1), ("b_stride", 1)])
        .gives_near::<f32>("out", &y, 1e-5)
        .check_at_each_width();
}

/// Whole numbers, whose sum is the same in any order.
fn whole_numbers(count: usize) -> Vec<f32> {
    random(1, count, |rng| rng.i8(..).into())
}

#[test]
fn full_reduction() {
    let x = whole_numbers(2503);
    Kernel::new(MLX, "all_reduce_sumfloat32")
        .groups(&[1], &[160])
        .input("in", &x)
        .longs(&[("in_size", 2503), ("row_size", 2503)])
        .gives("out", &[x.iter().sum::<f32>()])
        .check_at_each_width();
}

#[test]
fn scan() {
    let x = whole_numbers(2 * 901);
    let sums = x.chunks(901).flat_map(|row| (1..=901).map(|end| row[..end].iter().sum::<f32>()));
    Kernel::new(MLX, "contig_scan_inclusive_sum_float32_float32")
        .groups(&[1, 2], &[96, 1])
        .input("in", &x)
        .longs(&[("axis_size", 901)])
        .gives("out", &sums.collect::<Vec<_>>())
        .check_at_each_width();
}

#[test]
fn sort() {
    let rows = noise(1, 2 * 203, 100.0);
    let mut sorted = rows.clone();
    sorted.chunks_mut(203).for_each(|row| row.sort_by(f32::total_cmp));
    Kernel::new(MLX, "c_block_sort_float32_float32_bn64_tn4")
        .groups(&[1, 2], &[64, 1])
        .input("inp", &rows)
        .ints(&[
            ("size_sorted_axis", 203),
            ("in_stride_sorted_axis", 1),
            ("out_stride_sorted_axis", 1),
        ])
        .ints(&[("in_stride_segment_axis", 203), ("out_stride_segment_axis", 203)])
        .gives("out", &sorted)
        .check_at_each_width();
}

#[test]
fn fft() {
    // Six transforms of 5 × 4 × 3 points, four to a threadgroup.
    let x = noise(1, 6 * 60 * 2, 1.0);
    let spectra = x.chunks(120).flat_map(|points| {
        (0..60).flat_map(move |frequency| {
            widen(points).chunks(2).zip(0..).fold([0.0; 2], |[re, im], (x, time)| {
                let (sin, cos) =
                    (-std::f64::consts::TAU * f64::from(frequency * time) / 60.0).sin_cos();
                [re + x[0] * cos - x[1] * sin, im + x[0] * sin + x[1] * cos]
            })
        })
    });
    let radices = [13, 11, 8, 7, 6, 5, 4, 3, 2]
        .map(|radix| (format!("radix_{radix}_steps_"), (3..=5).contains(&radix)));
    Kernel::new(MLX, "fft_mem_256_float2_float2")
        .groups(&[2, 1, 1], &[1, 4, 15])
        .constants(&[("inv_", 0), ("is_power_of_2_", 0), ("elems_per_thread_", 4)])
        .constants(&radices.each_ref().map(|(name, used)| (name.as_str(), usize::from(*used))))
        .input("in", &x)
        .ints(&[("n", 60), ("batch_size", 6)])
        .gives_near::<f32>("out", &spectra.collect::<Vec<_>>(), 1e-4)
        .check_at_each_width();
}

#[test]
fn steel_gemm_fused() {
    let (m, n, k) = (37, 45, 41);
    let (a, b) = (noise(1, m * k, 1.0), noise(2, n * k, 1.0));
    // Sizes, row lengths, tiles; batch strides; swizzle, whole steps along K, batch axes, padding.
    let params = [&[m, n, k, k, k, n, 2, 2][..], &[0; 6], &[0, k / 16, 1, 0]].concat();
    Kernel::new(MLX, "steel_gemm_fused_nt_float32_float32_bm32_bn32_bk16_wm2_wn2")
        .groups(&[2, 2, 1], &[32, 2, 2])
        .constants(&[("has_batch", 0), ("use_out_source", 0), ("do_axpby", 0)])
        .constants(&[("align_M", 0), ("align_N", 0), ("align_K", 0)])
        .input("A", &a)
        .input("B", &b)
        .input("params", &params.iter().map(|&word| word as u32).collect::<Vec<_>>())
        .gives_near::<f32>("D", &project(&widen(&a), &widen(&b), k), 1e-5)
        .check_at_the_least_width();
}

#[test]
fn affine_qmv() {
    let (outputs, width) = (21, 352);
    let (weights, x) = (Quantised::new(&noise(1, outputs * width, 1.0)), noise(2, 2 * width, 1.0));
    Kernel::new(MLX, "affine_qmv_float_gs_32_b_4_batch_0_pr_0_hgs_0_r_4")
        .groups(&[2, 3], &[32, 2])
        .input("w", &weights.codes)
        .input("scales", &weights.scales)
        .input("biases", &weights.biases)
        .input("x", &x)
        .ints(&[("in_vec_size", width), ("out_vec_size", outputs)])
        .gives_near::<f32>("y", &project(&widen(&x), &weights.weights(), width), 1e-5)
        .check_at_each_width();
}

#[test]
fn affine_qmm() {
    let (tokens, outputs, width) = (37, 45, 96);
    let weights = Quantised::new(&noise(1, outputs * width, 1.0));
    let x = noise(2, tokens * width, 1.0);
    Kernel::new(MLX, "affine_qmm_t_float_gs_32_b_4_alN_false_batch_0")
        .groups(&[2, 2, 1], &[32, 2, 2])
        .input("w", &weights.codes)
        .input("scales", &weights.scales)
        .input("biases", &weights.biases)
        .input("x", &x)
        .ints(&[("K", width), ("N", outputs), ("M", tokens)])
        .gives_near::<f32>("y", &project(&widen(&x), &weights.weights(), width), 1e-5)
        .check_at_the_least_width();
}

#[test]
fn rope() {
    // Five heads of 37 tokens. A thread turns one pair in each of four heads.
    let (x, strides) = (noise(1, 5 * 37 * 64, 1.0), [37 * 64, 64, 1i64]);
    let turned: Vec<f64> =
        widen(&x).chunks(37 * 64).flat_map(|head| cpu::rotate(head, 64, 1e4)).collect();
    Kernel::new(MLX, "rope_float32")
        .grid(&[32, 37, 2], &[32, 1, 1])
        .constants(&[("forward", 1), ("traditional", 0), ("hs_transpose", 0)])
        .input("in", &x)
        .input("strides", &strides)
        .input("out_strides", &strides)
        .input("scale", &[1.0f32])
        .input("base", &[1e4f32.log2()])
        .ints(&[("offset", 0), ("n_head", 5)])
        .longs(&[("offset_stride", 0)])
        .gives_near::<f32>("out", &turned, 1e-4)
        .check();
}

/// Queries for two heads of 64, the keys and values that they share, and their causal attention.
fn two_heads(queries: usize, keys: usize) -> ([Vec<f32>; 3], Vec<f64>) {
    let inputs =
        [(1, 2 * queries), (2, keys), (3, keys)].map(|(seed, rows)| noise(seed, rows * 64, 2.0));
    let [q, k, v] = inputs.each_ref().map(|x| widen(x));
    (inputs, q.chunks(queries * 64).flat_map(|q| attend([q, &k, &v], 64, true)).collect())
}

#[test]
fn sdpa_vector() {
    let ([q, k, v], attended) = two_heads(2, 45);
    Kernel::new(MLX, "sdpa_vector_float_64_64")
        .groups(&[2, 2], &[1024, 1])
        .constants(&[("has_mask", 0), ("query_transposed", 0), ("do_causal", 1)])
        .input("queries", &q)
        .input("keys", &k)
        .input("values", &v)
        .ints(&[("gqa_factor", 2), ("N", 45)])
        .longs(&[
            ("k_head_stride", 0),
            ("k_seq_stride", 64),
            ("v_head_stride", 0),
            ("v_seq_stride", 64),
        ])
        .input("scale", &[0.125f32])
        .gives_near::<f32>("out", &attended, 1e-5)
        .check_at_each_width();
}

#[test]
fn steel_attention() {
    let ([q, k, v], attended) = two_heads(37, 45);
    let params = [
        bytes(&[1, 2, 64, 37, 45, 2]),
        bytes(&[0.125f32]),
        // Tiles, whole tiles and what is left, of queries and of keys; the first query's position.
        bytes(&[2, 2, 1, 1, 5, 13, 8]),
        bytes(&[37, 45, 45, 37].map(|rows: i64| [0, rows * 64, 64]).concat()),
    ];
    Kernel::new(MLX, "steel_attention_float32_bq32_bk32_bd64_bv64_wm4_wn1_maskfloat32")
        .groups(&[2, 2], &[32, 4])
        .constants(&[("align_Q", 0), ("align_K", 0), ("do_causal", 1)])
        .input("Q", &q)
        .input("K", &k)
        .input("V", &v)
        .input("params", &params.concat())
        .gives_near::<f32>("O", &attended, 1e-5)
        .check_at_one_width();
}

#[test]
fn mul_mv_q4_0() {
    // The kernel reads rows four at a time, past the last that it writes.
    let (rows, width) = (13, 608);
    let ((blocks, weights), x) = (q4_0(16 * width / 32), noise(2, 2 * width, 1.0));
    Kernel::new(GPT4ALL, "kernel_mul_mv_q4_0_f32")
        .groups(&[2, 2], &[8, 8])
        .input("src0", &blocks)
        .input("src1", &x)
        .longs(&[("ne00", width), ("ne01", rows), ("ne02", 1), ("ne10", width), ("ne12", 1)])
        .longs(&[("ne0", rows), ("ne1", 2)])
        .ints(&[("r2", 1), ("r3", 1)])
        .gives_near::<f32>("dst", &project(&widen(&x), &weights[..rows * width], width), 1e-5)
        .check_at_each_width();
}

#[test]
fn mul_mm_f16() {
    let (rows, columns, width) = (70, 37, 96);
    let (weights, x) = (halves(&noise(1, rows * width, 1.0)), noise(2, columns * width, 1.0));
    Kernel::new(GPT4ALL, "kernel_mul_mm_f16_f32")
        .groups(&[2, 2], &[128, 1])
        .threadgroup_memory(8192)
        .input("src0", &weights)
        .input("src1", &x)
        .longs(&[("ne00", width), ("ne02", 1), ("nb01", 2 * width), ("nb02", 0), ("ne12", 1)])
        .longs(&[("nb10", 4), ("nb11", 4 * width), ("nb12", 0), ("ne0", rows), ("ne1", columns)])
        .ints(&[("r2", 1), ("r3", 1)])
        .gives_near::<f32>("dst", &project(&widen(&x), &widen(&weights), width), 1e-5)
        .check_at_the_least_width();
}

#[test]
fn flash_attention_forward() {
    // This library has heads of 32. `L` takes the base-2 logarithm of each softmax's divisor.
    let (queries, keys) = (37, 91);
    let inputs =
        [(1, queries), (2, keys), (3, keys)].map(|(seed, rows)| noise(seed, rows * 32, 2.0));
    let [q, k, v] = inputs.each_ref().map(|x| widen(x));
    let divisor =
        |scores: &[f64]| scores.iter().map(|x| (x / 32f64.sqrt()).exp()).sum::<f64>().log2();
    let divisors: Vec<f64> = project(&q, &k, 32).chunks(keys).map(divisor).collect();
    Kernel::new("mps-flash-attn/2ca9312d.metallib", "attention")
        .groups(&[2], &[128])
        .threadgroup_memory(16384)
        .constants(&[("R", queries), ("C", keys)])
        .input("Q", &inputs[0])
        .input("K", &inputs[1])
        .input("V", &inputs[2])
        .gives_near::<f32>("O", &attend([&q, &k, &v], 32, false), 1e-5)
        .gives_near::<f32>("L", &divisors, 1e-5)
        .check_at_one_width();
}

#[test]
fn gather_through_an_argument_buffer() {
    // Takes source[rows[i], columns[i], :] from 5 × 7 × 3. A negative index counts from the end.
    let source = halves(&noise(1, 105, 9.0));
    let [rows, columns] = [5, 7].map(|side| random(side as u64, 23, |rng| rng.i32(-side..side)));
    let start =
        |(row, column): (&i32, &i32)| (row.rem_euclid(5) * 21 + column.rem_euclid(7) * 3) as usize;
    let slices = rows.iter().zip(&columns).map(start).flat_map(|start| &source[start..start + 3]);
    Kernel::new(OLD_MLX, "gatherfloat16int32_2")
        .grid(&[69], &[32])
        .input("src", &source)
        .input("indices", &[0u64, 0, 0, 0, 1])
        .pointer("indices.buffers[0]", &rows)
        .pointer("indices.buffers[1]", &columns)
        .pointer("indices.shapes", &[23, 23])
        .pointer("indices.strides", &[1u64, 1])
        .input("src_shape", &[5, 7, 3])
        .input("src_strides", &[21u64, 3, 1])
        .input("slice_sizes", &[1, 1, 3])
        .input("axes", &[0, 1])
        .longs(&[("src_ndim", 3), ("slice_size", 3)])
        .gives::<f16>("out", &slices.copied().collect::<Vec<_>>())
        .check_at_each_width();
}
