"""Prints the median milliseconds of one of the programs in eager PyTorch, with its data on the GPU."""

import sys
from collections.abc import Callable

import torch
from timing import print_median

Program = Callable[[], None]


def tiny_steps(n: int) -> Program:
    a, b = torch.rand(2, n)

    def run() -> None:
        for _ in range(1000):
            torch.lerp(a, a.roll(-1), 0.5, out=b)
            torch.lerp(b, b.roll(1), 0.5, out=a)

    return run


def pipeline(n: int) -> Program:
    x, y = torch.rand(2, n)

    def run() -> None:
        torch.sub(x, 0.5, out=y).mul_(3).relu_().add_(x).clamp_(max=1.5).square_()

    return run


def fdtd(n: int) -> Program:
    ex, ey, hz = torch.rand(3, n, n)

    def run() -> None:
        for step in range(500):
            ey[0] = step
            ey[1:].sub_(hz[1:] - hz[:-1], alpha=0.5)
            ex[:, 1:].sub_(hz[:, 1:] - hz[:, :-1], alpha=0.5)
            hz[:-1, :-1].sub_(ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1], alpha=0.7)

    return run


def elimination(n: int) -> Program:
    start = torch.rand(n, n) + n * torch.eye(n)

    def run() -> None:
        a = start.clone()
        for k in range(n - 1):
            a[k + 1 :, k] /= a[k, k]
            a[k + 1 :, k + 1 :].addr_(a[k + 1 :, k], a[k, k + 1 :], alpha=-1)

    return run


def gradients(side: int) -> Program:
    n = side**3
    offsets = torch.tensor([-side * side, -side, -1, 0, 1, side, side * side])
    rows = torch.arange(n).repeat_interleave(len(offsets))
    columns = rows + offsets.repeat(n)
    inside = (columns >= 0) & (columns < n)
    values = torch.where(rows == columns, 6.0, -1.0).double()
    matrix = torch.sparse_coo_tensor(torch.stack([rows, columns])[:, inside], values[inside], (n, n)).to_sparse_csr()
    b = torch.rand(n, dtype=torch.float64)

    def run() -> None:
        x, r, p = torch.zeros_like(b), b.clone(), b.clone()
        residual = r.dot(r)
        for _ in range(50):
            image = matrix @ p
            alpha = residual / p.dot(image)
            x.addcmul_(p, alpha)
            r.addcmul_(image, alpha, value=-1)
            residual, last = r.dot(r), residual
            p = torch.addcmul(r, p, residual / last)

    return run


def product(n: int, dtype: torch.dtype) -> Program:
    """It is one call of cuBLAS, which rounds its sums of halves to halves at the end."""
    a, b, c = torch.rand(3, n, n, dtype=dtype)

    def run() -> None:
        torch.mm(a, b, out=c)

    return run


PROGRAMS: dict[str, Callable[[int], Program]] = {
    "tiny-steps": tiny_steps,
    "pipeline": pipeline,
    "fdtd-2d": fdtd,
    "lu": elimination,
    "cg": gradients,
    "float-product": lambda n: product(n, torch.float32),
    "half-product": lambda n: product(n, torch.float16),
}

if __name__ == "__main__":
    torch.set_default_device("cuda")
    print_median(PROGRAMS[sys.argv[1]](int(sys.argv[2])))
