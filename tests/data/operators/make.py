"""Writes each case's folder: its graph in both dialects, its inputs, and PyTorch's outputs and gradients.

The gradients are those of half the sum of the squares of all outputs. Needs PyTorch 2.10 or later.
"""

import math
import re
from pathlib import Path

import numpy as np
import torch
from torch import randn
from torch.nn import functional as F

torch.manual_seed(0)
CASES = {}


def case(*inputs):
    return lambda function: CASES.setdefault(function.__name__, (function, inputs))


@case(randn(3, 7), randn(7), torch.rand(3, 1) + 0.5)
def maps(x, y, p):
    waves = x.sin() * y.cos() + p.log() - p.sqrt() / y.exp()
    powers = (2**x, p**y, x**3, p**1.7, 2 / p, p.rsqrt())
    curves = (F.gelu(x), F.gelu(y, approximate="tanh"), F.silu(x).tanh(), x.sigmoid(), -x.abs().erf())
    return waves, 1 - x, torch.rsub(x, y, alpha=2), *powers, *curves


@case(randn(5, 9), randn(9))
def choices(x, y):
    clamped = (x.clamp(-0.5, 0.5), x.clamp(min=0), x.clamp(max=0.1), x.clamp(min=y))
    picked = (torch.where(x > y, x, y * 2), torch.where(x < 0, 0.0, x), x.masked_fill(y <= 0, 3.0))
    return *clamped, *picked, torch.maximum(x, y)


@case(randn(4, 6), randn(4, 6))
def in_place(x, y):
    a = x + y
    a.mul_(2).neg_()
    flat = a.view(-1)
    a.sub_(y, alpha=0.5)
    a.t().sigmoid_()
    b = x * y
    middle = b[:, 2:5]
    b[:, 1:3] += y[:, :2]
    b[0].zero_()
    b[:, 4].mul_(3)
    return flat * 3, a, b + 1, middle * 2


@case(randn(3, 5, 2, 9))
def reductions(x):
    sums = (x.sum(), x.sum((0, 2)), x.transpose(0, 2).sum(1), x.sum(dim=0, dtype=torch.float64))
    means = (x.mean(), x.mean(1, True), x[..., ::2].mean((0, 1)))
    return *sums, *means, x.amax((1, 3)), x.amax(-1), x.amax()


@case(randn(2, 3, 9), randn(3, 9), randn(3, 9), randn(9), randn(()))
def rows(x, w, b, v, s):
    softmaxes = (x.softmax(0) * x, F.log_softmax(x, 1) * x, x.softmax(-1, dtype=torch.float64), s.softmax(0))
    layers = (F.layer_norm(x, (3, 9), w, b), F.layer_norm(x, (9,)) * x)
    turned = F.rms_norm(x.transpose(1, 2), (3,), None, 1e-3) + 1
    return *softmaxes, *layers, F.rms_norm(x, (9,), v), F.rms_norm(x * 1e-4, (3, 9)) * x, turned


@case(randn(1, 2, 70, 4), randn(1, 2, 9, 4), randn(1, 2, 9, 3), randn(70, 9), randn(1, 1, 70, 9) > 0.8)
def attention(q, k, v, bias, keep):
    attend = F.scaled_dot_product_attention
    return attend(q, k, v, is_causal=True, scale=0.3), attend(q, k, v, bias), attend(q, k, v, keep)


@case(randn(2, 5, 4, 4), randn(2, 2, 5, 4), randn(2, 2, 5, 4))
def heads(q, k, v):
    q = q.transpose(1, 2)
    grouped = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
    seen = torch.tril(torch.ones(q.size(-2), q.size(-2)))
    scores = q @ k.repeat_interleave(2, 1).transpose(-2, -1) / math.sqrt(4)
    return grouped, F.dropout(scores.masked_fill(seen == 0, -math.inf).softmax(-1), 0.1, False) @ q


@case(torch.randint(0, 5, (3, 7)), randn(5, 4), randn(9, 4))
def embedding(ids, words, places):
    return (F.embedding(ids, words, padding_idx=2) + F.embedding(torch.arange(ids.size(1)), places),)


@case(randn(5, 7), randn(7, 3), randn(5, 3), randn(7), randn(2, 4, 7))
def products(a, b, c, v, t):
    added = (torch.addmm(c, a, b, beta=0.5, alpha=2), torch.addmm(c[0], a, b))
    active = (F.linear(t, b.t(), c[1]).relu(), F.gelu(a @ b + c[0], approximate="tanh"))
    return *added, *active, a @ v, v @ b, v @ v, t @ b, torch.bmm(t, t.transpose(1, 2)), a @ t.mT


@case(randn(3, 4, 6), randn(3, 1, 6))
def views(x, y):
    batch, steps, width = x.shape
    sized = x.view(batch * steps, width // 2, 2).permute(2, 0, 1)[1].reshape(batch, -1)[:, : width - 1]
    joined = (torch.cat([x[:, 1:], x[:, :2], y], 1), torch.stack(x.unbind(0), -1))
    parts = (*(part * 2 for part in x.split([1, 3], 1)), x.split(4, -1)[1].clone(), x[:, -3:-1, ::4].sum(0))
    stretched = x[1, :, None].squeeze(1).expand(2, -1, -1) + 1
    turned = (x.flatten(1).t().contiguous(), x[0].T.sin(), x.unsqueeze(-1).squeeze().exp())
    return sized * width**-0.5, *joined, *parts, stretched, *turned, x.detach() * x


@case(randn(4, 9), randn(4, 9) > 0, torch.randint(0, 3, (9,)))
def casts(x, mask, counts):
    rounded = (x.detach().bfloat16().float() * x, x.detach().half().float() * x, (x * 3).long() * x)
    mixed = (x * mask.float(), (1.0 - counts.to(x.dtype)) * -5 + x, x + ~mask, x * (counts / 2))
    return x.double().exp().float(), *rounded, *mixed


@case(randn(3, 4), randn(3, 4) > 0, randn(3, 4) > 0, randn(4).double())
def extras(x, a, b, wide):
    patched = torch.slice_scatter(x * 2, x[:, :2].sin(), 1, 1, 3) + x.new_ones(4)
    chosen = (x * (a + b), x * a.any(-1, keepdim=True), F.leaky_relu(x, 0.2))
    return patched, *chosen, torch.outer(x[0], x[1]), (x * wide).swapaxes(0, 1)


class Wrapped(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def save(folder, tensors):
    folder.mkdir(parents=True, exist_ok=True)
    for number, tensor in enumerate(tensors):
        if tensor is not None:
            np.save(folder / f"{number}.npy", tensor.detach().numpy())


for name, (function, inputs) in CASES.items():
    folder = Path(__file__).parent / name
    save(folder / "inputs", inputs)
    leaves = [one.clone().requires_grad_(one.is_floating_point()) for one in inputs]
    outputs = function(*leaves)
    sum(output.double().square().sum() / 2 for output in outputs).backward()
    save(folder / "outputs", outputs)
    save(folder / "grads", [leaf.grad for leaf in leaves])
    traced = torch.jit.trace(function, inputs, check_trace=False).graph
    for file, graph in [("torchscript", traced), ("export", torch.export.export(Wrapped(function), inputs))]:
        lines = (re.sub(r"\s*# .*", "", line).rstrip() for line in str(graph).splitlines())
        (folder / f"{file}.txt").write_text("".join(line + "\n" for line in lines if line))
