"""Times the PyTorch peers in the way that Suite.java times Kernlift."""

import statistics
import time
from collections.abc import Callable

import torch

WARM_UPS = 3
RUNS = 7


def milliseconds(work: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


def print_median(work: Callable[[], object]) -> None:
    times = [milliseconds(work) for _ in range(WARM_UPS + RUNS)]
    print(f"{statistics.median(times[WARM_UPS:]):.3f}")
