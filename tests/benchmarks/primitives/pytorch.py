"""Prints the median milliseconds of one of Query.java's queries in eager PyTorch, with its data on the GPU."""

import sys
from collections.abc import Callable

import torch
from timing import print_median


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


if __name__ == "__main__":
    torch.manual_seed(1)
    print_median(query(sys.argv[1], int(sys.argv[2])))
