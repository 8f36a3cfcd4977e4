#!/usr/bin/env python3
"""Measures what `llm.jar --random` does, in eager PyTorch: greedy tokens from random weights of SmolLM2-135M's shape."""

import argparse
import time

import torch
import torch.nn.functional as F

VOCABULARY, WIDTH, INNER, LAYERS, HEADS, KEY_HEADS, HEAD_SIZE = 49152, 576, 1536, 30, 9, 3, 64
EPSILON, ROPE_BASE, PROMPT = 1e-5, 100_000, 8


class Layer:
    def __init__(self, context: int) -> None:
        self.attention_norm, self.feed_norm = torch.ones(WIDTH), torch.ones(WIDTH)
        self.query, self.output = matrix(WIDTH, WIDTH), matrix(WIDTH, WIDTH)
        self.key, self.value = matrix(KEY_HEADS * HEAD_SIZE, WIDTH), matrix(KEY_HEADS * HEAD_SIZE, WIDTH)
        self.gate, self.up, self.down = matrix(INNER, WIDTH), matrix(INNER, WIDTH), matrix(WIDTH, INNER)
        self.keys = torch.zeros(1, KEY_HEADS, context, HEAD_SIZE)
        self.values = torch.zeros(1, KEY_HEADS, context, HEAD_SIZE)

    def apply(self, state: torch.Tensor, position: int, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
        x = F.rms_norm(state, (WIDTH,), self.attention_norm, EPSILON)
        # The heads that share a key are the rows of one query.
        query = rotate(F.linear(x, self.query).view(1, KEY_HEADS, -1, HEAD_SIZE), cos, sin)
        self.keys[0, :, position] = rotate(F.linear(x, self.key).view(KEY_HEADS, HEAD_SIZE), cos, sin)
        self.values[0, :, position] = F.linear(x, self.value).view(KEY_HEADS, HEAD_SIZE)
        end = position + 1
        attended = F.scaled_dot_product_attention(query, self.keys[:, :, :end], self.values[:, :, :end])
        state = state + F.linear(attended.reshape(1, WIDTH), self.output)
        x = F.rms_norm(state, (WIDTH,), self.feed_norm, EPSILON)
        return state + F.linear(F.silu(F.linear(x, self.gate)) * F.linear(x, self.up), self.down)


class Model:
    def __init__(self, context: int) -> None:
        self.context = context
        self.embedding, self.norm = matrix(VOCABULARY, WIDTH), torch.ones(WIDTH)
        self.layers = [Layer(context) for _ in range(LAYERS)]
        rates = ROPE_BASE ** -(torch.arange(0, HEAD_SIZE, 2, dtype=torch.float32) / HEAD_SIZE)
        angles = torch.outer(torch.arange(context, dtype=torch.float32), rates)
        self.cos = torch.cat([angles.cos(), angles.cos()], 1).to(self.norm.dtype)
        self.sin = torch.cat([-angles.sin(), angles.sin()], 1).to(self.norm.dtype)

    def next_token(self, token: int, position: int) -> int:
        state, cos, sin = self.embedding[token : token + 1], self.cos[position], self.sin[position]
        for layer in self.layers:
            state = layer.apply(state, position, cos, sin)
        return int(F.linear(F.rms_norm(state, (WIDTH,), self.norm, EPSILON), self.embedding).argmax())

    def tokens_per_second(self) -> float:
        """The rate after the first new token."""
        for position in range(PROMPT):
            token = self.next_token(position, position)
        start = time.perf_counter()
        for position in range(PROMPT, self.context - 1):
            token = self.next_token(token, position)
        return (self.context - 1 - PROMPT) / (time.perf_counter() - start)


def matrix(rows: int, columns: int) -> torch.Tensor:
    return torch.empty(rows, columns).uniform_(-0.05, 0.05)


def rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    return torch.addcmul(x * cos, x.roll(HEAD_SIZE // 2, -1), sin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=128)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    if options.tokens < 2:
        parser.error("--tokens must be at least 2")
    torch.manual_seed(1)
    torch.set_default_device(options.device)
    place = torch.cuda.get_device_name() if options.device == "cuda" else options.device
    for dtype in (torch.bfloat16, torch.float32):
        torch.set_default_dtype(dtype)
        with torch.inference_mode():
            model = Model(PROMPT + options.tokens)
            model.tokens_per_second()
            print(f"PyTorch {torch.__version__}, {dtype}, on {place}: {model.tokens_per_second():.1f} tokens per second")


if __name__ == "__main__":
    main()
