"""How many cores and how much memory this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

MEGABYTE = 1e6


def default_threads() -> int:
    """One for each physical core, within the cores that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


def share_threads(threads: int, parts: int) -> list[int]:
    """As evenly as they go, and at least one each."""
    return [max((threads + index) // parts, 1) for index in range(parts)]


def free_memory_mb() -> float:
    """Within a container's limit, where there is one."""
    limit = math.inf
    with suppress(OSError, ValueError):  # no container, or "max"
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
    return min(psutil.virtual_memory().available, limit) / MEGABYTE
