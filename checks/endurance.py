#!/usr/bin/env python3
"""Runs that are killed at random, and one that goes on for long. It needs Linux."""
import argparse
import json
import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from check import PASSWORD, SIGN_IN, expect, score, shop, statewalk

MOST_MEGABYTES = 300
PARTS = 6


def start(*arguments: object, **variables: str) -> subprocess.Popen:
    line = [os.environ.get("STATEWALK", "statewalk"), "explore", "--json", "--block-third-party", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                            env={**os.environ, "SHOP_PASSWORD": PASSWORD, **variables})


def whole_lines(run: Path) -> bytes:
    trace = (run / "trace.jsonl").read_bytes() if (run / "trace.jsonl").exists() else b""
    return trace[:trace.rfind(b"\n") + 1]


def step_times(lines: bytes) -> list[int]:
    records = (json.loads(line)["record"][0] for line in lines.splitlines() if line.startswith(b'{"record"'))
    return [record["ms"] for record in records if record["purpose"] == "explore" and "act" in record["cause"]]


def marked(mark: str) -> list[str]:
    """The processes that have the mark in their environment or their arguments."""
    def has_mark(process: Path) -> bool:
        try:
            return mark.encode() in (process / "environ").read_bytes() + (process / "cmdline").read_bytes()
        except OSError:
            return False
    return [process.name for process in Path("/proc").glob("[0-9]*") if has_mark(process)]


def kills_case(count: int, scratch: Path) -> str:
    """Every fifth start is that of a new run, and the others resume it."""
    chance, temporary, steps = random.Random(1), scratch / "temporary", 0
    temporary.mkdir()
    with shop("base") as url:
        for number in range(count):
            run = scratch / f"run-{number // 5}"
            kept, again = whole_lines(run), ["--resume"] * (run / "run.json").exists()
            with start(url, "--out", run, "--time", "10m", *again, *SIGN_IN, TMPDIR=str(temporary)) as child:
                time.sleep(chance.uniform(0, 3))
                expect(child.poll() is None, f"start {number} ended by itself: {child.returncode}")
                child.send_signal(signal.SIGKILL)
            deadline = time.monotonic() + 10
            while marked(str(temporary)):
                expect(time.monotonic() < deadline, f"kill {number} left the processes {marked(str(temporary))}")
                time.sleep(0.05)
            if b'{"record"' in whole_lines(run):
                lines, told = whole_lines(run), statewalk("report", run)[1]["steps"]
                expect(lines.startswith(kept) and told == len(step_times(lines)), f"kill {number} lost steps")
                steps += told - len(step_times(kept))
    return f"{count} kills among {steps} steps; none was lost, and no process was left"


def long_case(minutes: int, scratch: Path) -> str:
    """The random strategy never runs out of things to do."""
    run, ticks, peak = scratch / "run", [0], 0
    with shop("base") as url, start(url, "--out", run, "--time", f"{minutes}m", "--strategy", "random", *SIGN_IN) as child:
        for _ in range(PARTS):
            time.sleep(minutes * 60 / PARTS - 0.1)
            expect(child.poll() is None, f"it ended early: {child.returncode}")
            ticks.append(sum(map(int, Path(f"/proc/{child.pid}/stat").read_text().split()[13:15])))
        result = json.load(child.stdout)
        peak = os.wait4(child.pid, 0)[2].ru_maxrss / 1000
    counts = [0] * PARTS
    for ms in step_times(whole_lines(run)):
        counts[min(PARTS - 1, ms * PARTS // (minutes * 60_000))] += 1
    costs = [round((after - before) * 1000 / os.sysconf("SC_CLK_TCK") / count, 2) for before, after, count in zip(ticks, ticks[1:], counts)]
    figures = f"{result['steps']} steps, by sixths {counts}; its own processor time a step, in ms: {costs}; at most {peak:.0f} MB"
    expect(result["stopped"] == "time" and counts[-1] >= 0.75 * counts[0] and peak < MOST_MEGABYTES, figures)
    return figures


def main() -> int:
    checks = {"kills": (kills_case, 100), "long": (long_case, 30)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("amount", type=int, nargs="?", help="how many kills, or minutes")
    args = parser.parse_args()
    case, usual = checks[args.check]
    return score([(args.check, partial(case, args.amount or usual))])


if __name__ == "__main__":
    sys.exit(main())
