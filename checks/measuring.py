"""Time and memory of whole commands, for the benchmarks."""
import os
import statistics
import subprocess
import time
from collections.abc import Callable

from check import expect


def median_time(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.monotonic()
        work()
        return time.monotonic() - began
    return statistics.median(once() for _ in range(3))


def cost(*arguments: object) -> tuple[float, float]:
    """The seconds and the most megabytes of one run of statewalk."""
    began, line = time.monotonic(), [os.environ.get("STATEWALK", "statewalk"), *map(str, arguments)]
    child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    expect(child.returncode in (0, 1), f"exited {child.returncode}")
    return time.monotonic() - began, usage.ru_maxrss / 1000
