"""Corpus kernels that take a GPU's time, each as its library's host code launches it.

Where the host chooses by the shape of the data, the shape is that of a language model: matrices in
whole tiles, rows of 4,096 values, and attention heads of 128.
"""

from dataclasses import dataclass, field
from pathlib import Path

from samples import CORPUS

MLX = "mlx-0.32/mlx.metallib"
LLAMA = "gpt4all/default.metallib"
TORCH = "torch-2.14/torch.metallib"


@dataclass
class Kernel:
    library: str
    entry: str
    threadgroup: str
    constants: dict[str, int] = field(default_factory=dict)
    # The length of threadgroup argument 0, if it has one.
    threadgroup_bytes: int = 0
    # The goal for its instructions on navi21, if it has one.
    most_instructions: int | None = None

    @property
    def path(self) -> Path:
        return CORPUS / self.library

    def arguments(self) -> list[str | Path]:
        """What `stats` and `run` need to build its pipeline."""
        words = [f"--entry={self.entry}", f"--threadgroup={self.threadgroup}"]
        words += [f"--constant={name}={value}" for name, value in self.constants.items()]
        if self.threadgroup_bytes:
            words.append(f"--threadgroup-memory=0={self.threadgroup_bytes}")
        return [self.path, *words]


def switches(on: str, off: str) -> dict[str, int]:
    return dict.fromkeys(on.split(), 1) | dict.fromkeys(off.split(), 0)


WHOLE_TILES = switches("align_M align_N align_K", "has_batch use_out_source do_axpby")
CAUSAL = switches("align_Q align_K do_causal", "has_mask has_sinks save_lse")
UNMASKED = switches("", "has_mask query_transposed do_causal bool_mask float_mask has_sinks")
THREE_BY_THREE = {"ker_h": 3, "ker_w": 3, "str_h": 1, "str_w": 1, "tgp_h": 4, "tgp_w": 8}

MUL_MM_F16 = Kernel(LLAMA, "kernel_mul_mm_f16_f32", "128", threadgroup_bytes=8192)
MUL_MM_Q4_0 = Kernel(LLAMA, "kernel_mul_mm_q4_0_f32", "128", threadgroup_bytes=8192)
MUL_MV_Q4_0 = Kernel(LLAMA, "kernel_mul_mv_q4_0_f32", "8,8")
MUL_MV_Q4_K = Kernel(LLAMA, "kernel_mul_mv_q4_K_f32", "4,8")

KERNELS = [
    # Products
    Kernel(
        MLX,
        "steel_gemm_fused_nt_float16_float16_bm64_bn64_bk16_wm2_wn2",
        "32,2,2",
        WHOLE_TILES,
        most_instructions=1500,
    ),
    Kernel(
        MLX, "steel_gemm_fused_nn_float32_float32_bm64_bn64_bk16_wm2_wn2", "32,2,2", WHOLE_TILES
    ),
    Kernel(MLX, "gemv_float16_bm8_bn1_sm1_sn32_tm4_tn4_nc0_axpby0", "32,1,8"),
    MUL_MM_F16,
    Kernel(TORCH, "matmul_half", "16,16"),
    # Quantised products
    Kernel(MLX, "affine_qmv_fast_float16_t_gs_64_b_4_batch_0_pr_0_hgs_0_r_4", "32,2"),
    Kernel(MLX, "affine_qmm_t_float16_t_gs_64_b_4_alN_true_batch_0", "32,2,2"),
    MUL_MM_Q4_0,
    MUL_MV_Q4_0,
    MUL_MV_Q4_K,
    Kernel(LLAMA, "kernel_mul_mv_q8_0_f32", "8,8"),
    Kernel(TORCH, "int4pack_mm_32_half", "64"),
    # Attention
    Kernel(
        MLX, "steel_attention_float16_bq32_bk16_bd128_bv128_wm4_wn1_maskfloat16", "32,4", CAUSAL
    ),
    Kernel(MLX, "sdpa_vector_float16_t_128_128", "1024", UNMASKED),
    Kernel(MLX, "gated_delta_fused_chunk_float_128_128_16_16_8", "32,4"),
    Kernel(LLAMA, "kernel_flash_attn_ext_f16_h128", "32,4", threadgroup_bytes=7168),
    # Norms
    Kernel(MLX, "rmsfloat16", "1024"),
    Kernel(MLX, "layer_normfloat16", "512"),
    Kernel(MLX, "block_softmax_float16", "1024"),
    Kernel(LLAMA, "kernel_rms_norm", "1024", threadgroup_bytes=128),
    # Convolution
    Kernel(
        MLX, "implicit_gemm_conv_2d_float16_bm64_bn64_bk16_wm2_wn2_channel_l_filter_s", "32,2,2"
    ),
    Kernel(MLX, "depthwise_conv_2d_float16", "8,8,4", THREE_BY_THREE | {"do_flip": 0}),
    # Sort and scan
    Kernel(MLX, "c_block_sort_float32_float32_bn512_tn4", "512"),
    Kernel(LLAMA, "kernel_argsort_f32_i32_asc", "1024", threadgroup_bytes=4096),
    Kernel(MLX, "contig_scan_inclusive_sum_float32_float32", "1024"),
]
