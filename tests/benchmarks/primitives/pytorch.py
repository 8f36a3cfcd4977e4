"""Prints the median milliseconds of one of Query.java's queries in eager PyTorch, with its data on the GPU."""

import statistics
import sys
import time
from collections.abc import Callable

import torch

WARM_UPS = 3
RUNS = 7


def integers(low: int, high: int, rows: int) -> torch.Tensor:
    return torch.randint(low, high, (rows,), device="cuda", dtype=torch.int32)


def group_by(amounts: torch.Tensor, groups: int, hot: int) -> Callable[[], object]:
    rows = len(amounts)
    keys = torch.where(integers(0, 10, rows) > 0, integers(0, hot, rows) * (groups // hot), integers(0, groups, rows))
    sums = torch.zeros(groups, device="cuda", dtype=torch.float64)
    return lambda: sums.zero_().index_add_(0, keys, amounts)


def query(name: str, rows: int) -> Callable[[], object]:
    amounts = 1000 * torch.rand(rows, device="cuda", dtype=torch.float64)
    small = integers(0, 1000, rows)
    wide = integers(-(2**31), 2**31 - 1, rows)
    queries: dict[str, Callable[[], object]] = {
        "prefix-sum": lambda: small.cumsum(0, dtype=torch.int32),
        "filter": lambda: amounts[amounts > 900],
        "group-by": group_by(amounts, 1000, 1000),
        "hot-bins": group_by(amounts, 1 << 20, 16),
        "sort": wide.sort,
        "variance": lambda: torch.var_mean(amounts)[0].item(),
    }
    return queries[name]


def milliseconds(work: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    torch.manual_seed(1)
    chosen = query(sys.argv[1], int(sys.argv[2]))
    times = [milliseconds(chosen) for _ in range(WARM_UPS + RUNS)]
    print(f"{statistics.median(times[WARM_UPS:]):.3f}")
