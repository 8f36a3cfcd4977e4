#!/usr/bin/env python3
"""Writes the tests' resources: a tiny random model, and the greedy tokens that transformers gives for it and for
SmolLM2-135M-Instruct. Needs torch and transformers."""

import json
import os
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import torch  # noqa: E402
import transformers  # noqa: E402
from tokenizers import Tokenizer, decoders, models, pre_tokenizers  # noqa: E402

RESOURCES = Path(__file__).parent / "src/test/resources"


def write_tiny_model(folder: Path) -> None:
    """It has a token for each byte, shared keys, a head of its own, and tensors in all three formats."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: token for token, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    torch.manual_seed(1)
    config = transformers.LlamaConfig(
        vocab_size=256, hidden_size=24, intermediate_size=40, num_hidden_layers=2, num_attention_heads=4,
        num_key_value_heads=2, head_dim=8, max_position_embeddings=256, initializer_range=0.3,
        tie_word_embeddings=False, bos_token_id=None, eos_token_id=None, dtype="bfloat16")
    model = transformers.LlamaForCausalLM(config).to(torch.bfloat16)
    for name, parameter in model.named_parameters():
        if "norm" in name:
            parameter.data.uniform_(0.5, 1.5)
    model.model.embed_tokens.to(torch.float16)
    model.model.norm.to(torch.float32)
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def write_reference(name: str, source: str, prompts: list[str], count: int) -> None:
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(source)
    model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    lines = []
    for prompt in prompts:
        start = tokenizer(prompt).input_ids
        tokens = model.generate(torch.tensor([start]), do_sample=False, max_new_tokens=count)[0].tolist()
        lines.append(json.dumps({"prompt": prompt, "start": start, "most": count, "tokens": tokens[len(start):],
                                 "text": tokenizer.decode(tokens, skip_special_tokens=True),
                                 "source": f"transformers {transformers.__version__}"}))
    (RESOURCES / name).write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    write_tiny_model(RESOURCES / "tiny")
    write_reference("tiny.json", str(RESOURCES / "tiny"), ["Plain Java, größer"], 24)
    write_reference("smollm2.json", "HuggingFaceTB/SmolLM2-135M-Instruct", [
        "The three most important ideas in computing are",
        "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n",
        "def fibonacci(n):  # größer als 1 🙂\n",
    ], 64)
