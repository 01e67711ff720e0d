"""Writes SmolLM2 for llama.cpp: `write_gguf.py MODEL FOLDER` gives FOLDER/16.gguf and 4.gguf.

The chat benchmark installs `gguf`, which no other tool needs, and runs this with it.
"""

import json
import sys
from pathlib import Path

import gguf  # type: ignore[import-not-found]
import huggingface_hub
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
from safetensors.numpy import load_file

# Q4_0 takes 4.5 bits a weight, as MLX's groups of 64 do.
FORMATS = {16: gguf.GGMLQuantizationType.F16, 4: gguf.GGMLQuantizationType.Q4_0}


def write(model: Path, bits: int, path: Path) -> None:
    config = json.loads((model / "config.json").read_text())
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((model / "tokenizer.json").read_text("utf-8"))
    vocabulary, special = tokenizer["model"]["vocab"], len(tokenizer["added_tokens"])
    kinds = [gguf.TokenType.CONTROL] * special
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(kinds + [gguf.TokenType.NORMAL] * (len(vocabulary) - special))
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in load_file(model / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp's rope turns neighbours, and the model's turns the two halves of a head.
            halves = tensor.reshape(-1, 2, config["hidden_size"] // heads // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        kind = FORMATS[bits] if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        data = gguf.quantize(tensor.astype("float32"), kind)
        writer.add_tensor(names.get_name(name, [".weight"]), data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    model = Path(huggingface_hub.snapshot_download(sys.argv[1], allow_patterns=files))
    for bits in FORMATS:
        write(model, bits, Path(sys.argv[2], f"{bits}.gguf"))
