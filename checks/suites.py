#!/usr/bin/env python3
"""Long checks of `diff`, and of the suites of criteria. What they make is kept under target/suites."""
import argparse
import itertools
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from check import HERE, SIGN_IN, expect, score, shop, statewalk, table

KEPT = HERE.parent / "target/suites"


def emptied(name: str) -> Path:
    shutil.rmtree(KEPT / name, ignore_errors=True)
    (KEPT / name).mkdir(parents=True)
    return KEPT / name


def explored(variant: str, seed: int) -> Path:
    """A minute on the demo, or on a variant of the shop."""
    run = emptied(f"runs/{variant}-{seed}")
    flags = ["--out", run, "--time", "60s", "--seed", seed, "--no-shrink"]
    if variant == "demo":
        statewalk("demo", *flags)
    else:
        with shop(variant) as url:
            statewalk("explore", url, *flags, *SIGN_IN)
    return run


def diff_case(before: Path, after: Callable[[], Path], differs: bool, least: float, _: Path) -> str:
    status, result = statewalk("diff", before, after())
    said = [f"{each['kind']} {each['change']}: {each['name']}" for each in result["differences"]]
    figures = f"{result['compared']:.0%} compared" + "".join(f"\n        {line}" for line in said)
    expect(bool(said) == differs == status and result["compared"] >= least, figures)
    return figures


def diffs(args: argparse.Namespace) -> int:
    seeds, cases = range(args.seed, args.seed + 3), []
    for app in ("demo", "base"):
        runs = {seed: explored(app, seed) for seed in seeds}
        cases += [(f"{app}, seeds {a} and {b}", partial(diff_case, runs[a], partial(runs.get, b), False, 0.9))
                  for a, b in itertools.combinations(seeds, 2)]
    cases += [(row["variant"], partial(diff_case, runs[seeds[0]], partial(explored, row["variant"], seeds[1]),
                                       row["class"] == "regression", 0.5))
              for row in table(HERE / "shop/variants.tsv") if row["class"] in ("regression", "harmless")]
    return score(cases)


def length_case(run: Path, length: int, limit: str, _: Path) -> str:
    criterion, suite = f"length-{length}", run.parent / f"demo-length-{length}.json"
    made = statewalk("generate", run, "--criterion", criterion, "--time", limit, "--out", suite,
                     timeout=None)[1]
    result = statewalk("test", suite, "--coverage", "--screenshots", run.parent, timeout=None)[1]
    expect(result["failed"] == 0, f"{result['failed']} tests fail")
    shares = [(name, made["coverage"][name]) for name in ("event", "event-interaction", "length-3")]
    shares.append(("lines", result["code_coverage"]))
    return (f"{made['tests']} tests, {made['steps']} steps, stopped by {made['stopped']}; "
            + ", ".join(f"{name} {share['covered']} of {share['total']}" for name, share in shares))


def study(args: argparse.Namespace) -> int:
    run = explored("demo", args.seed)
    return score((f"length-{length}", partial(length_case, run, length, args.time)) for length in (1, 2, 3))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    checks = parser.add_subparsers(required=True)
    checks.add_parser("diffs", help="runs of one app, and of the shop's variants").set_defaults(check=diffs)
    sub = checks.add_parser("study", help="event coverage against code coverage on the demo")
    sub.add_argument("--time", default="2m", help="for drafting each suite")
    sub.set_defaults(check=study)
    args = parser.parse_args()
    return args.check(args)


if __name__ == "__main__":
    sys.exit(main())
