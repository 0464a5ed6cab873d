#!/usr/bin/env python3
"""Measures where the time of a step goes on the real apps, and the steps on a page of 10,000 rows.

The app's time is that of its input handlers, of its loads, and of the work that it does before the page settles. All the
rest is statewalk's own. The times come from the log that STATEWALK_LOG=debug writes.
"""
import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from check import HERE, expect, score
from real_apps import listed, served, sign_in

MOST_OWN_SHARE = 0.2
LEAST_GAIN_ON_ROWS = 5
SECONDS_IN = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
# The replaying of findings is outside the span "explore".
SPAN = re.compile(r"DEBUG explore:?(\w*): \S+ close time\.busy=([\d.]+)(\w+)")
SETTLED = re.compile(r"DEBUG explore: \S+ settled reading=(\S+) waiting=(\S+)")


def explore(binary: str, target: str, flags: list[str]) -> tuple[dict, str]:
    """Returns the run's result and its log."""
    line = [binary, "explore", target, "--json", "--no-shrink", "--block-third-party", *flags]
    environment = {**os.environ, "STATEWALK_LOG": "debug", "NO_COLOR": "1"}
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    expect(done.returncode in (0, 1), f"explore exited {done.returncode}: {done.stderr[-200:]!r}")
    return json.loads(done.stdout), done.stderr


def seconds_by_work(log: str) -> Counter[str]:
    spent: Counter[str] = Counter()
    for name, amount, unit in SPAN.findall(log):
        spent[name or "explore"] += float(amount) * SECONDS_IN[unit]
    for reading, waiting in SETTLED.findall(log):
        spent.update(reading=float(reading) / 1000, waiting=float(waiting) / 1000)
    return spent


def share_case(name: str, start: str, login: str, args: argparse.Namespace, scratch: Path) -> str:
    flags = ["--time", args.time, "--out", str(scratch / "run"), *sign_in(login)]
    with served(name) as origin:
        result, log = explore(args.statewalk, origin + start, flags)
    spent = seconds_by_work(log)
    total = spent["explore"]
    app = sum(spent[work] for work in ("input", "load", "reset", "settle")) - spent["reading"] - spent["waiting"]
    own = {work: spent[work] for work in ("reading", "waiting", "picture")}
    own["model and driver"] = total - app - sum(own.values())
    shares = ", ".join(f"{work} {seconds / total:.0%}" for work, seconds in own.items())
    line = f"{result['steps'] / total:.1f} steps a second; statewalk's share is {1 - app / total:.0%}: {shares}"
    expect(1 - app / total < MOST_OWN_SHARE, line)
    return line


def rows_case(args: argparse.Namespace, scratch: Path) -> str:
    steps: dict[str, list[int]] = {args.statewalk: [], args.earlier: []}
    for seed in "123":
        for number, (binary, counts) in enumerate(steps.items()):
            flags = ["--time", "15s", "--seed", seed, "--out", str(scratch / f"run-{number}-{seed}")]
            counts.append(explore(binary, str(HERE / "rows.html"), flags)[0]["steps"])
    now, earlier = (statistics.median(counts) for counts in steps.values())
    line = f"{now} steps in 15 s, against {earlier} of the earlier build: {now / earlier:.1f} times"
    expect(now >= LEAST_GAIN_ON_ROWS * earlier, line)
    return line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--time", default="30s")
    parser.add_argument("--earlier", metavar="BINARY", help="compare with this build on the page of 10,000 rows")
    parser.set_defaults(statewalk=os.environ.get("STATEWALK", "statewalk"))
    args = parser.parse_args()
    if args.earlier:
        return score([("10,000 rows", partial(rows_case, args))])
    return score((app[0], partial(share_case, *app, args)) for app in listed(args.apps))


if __name__ == "__main__":
    sys.exit(main())
