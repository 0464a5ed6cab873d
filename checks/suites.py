#!/usr/bin/env python3
"""Long checks of generated suites and of `diff`. What they make is kept under target/suites."""
import argparse
import itertools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from check import HERE, SIGN_IN, Miss, expect, score, shop, statewalk, table
from real_apps import APPS, listed, served, sign_in

KEPT = HERE.parent / "target/suites"
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# The share of Playwright's time that `test` may take.
FASTER = {"todomvc": 1 / 3}


def emptied(name: str) -> Path:
    shutil.rmtree(KEPT / name, ignore_errors=True)
    (KEPT / name).mkdir(parents=True)
    return KEPT / name


def timed(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def passes(suite: Path, flaky: list[dict]) -> None:
    result = statewalk("test", suite, "--screenshots", suite.parent)[1]
    flaky += result["flaky"]
    with (suite.parent / "results.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps(result), file=log)
    for each in result["failures"]:
        raise Miss(f"{each['test']!r}, step {each['step']}: expected {each['expected']}; saw {each['seen']}")


def passes_in_playwright(project: Path) -> None:
    browser = os.environ.get("CHROME") or next(filter(None, map(shutil.which, BROWSERS)))
    runner = HERE.parent / "node_modules/@playwright/test/cli.js"
    log = project / "runner.log"
    with log.open("w", encoding="utf-8") as out:
        done = subprocess.run(["node", runner, "test", "--reporter=list"], cwd=project, stdout=out,
                              stderr=out, env={**os.environ, "CHROME": browser}, check=False)
    expect(done.returncode == 0, f"Playwright fails; see {log}")


def app_case(name: str, start: str, login: str, args: argparse.Namespace, _: Path) -> str:
    folder, flaky = emptied(name + "-reset" * args.reset), []
    run, suite, project = folder / "run", folder / "suite.json", folder / "playwright"
    flags = ["--block-third-party"] + ["--reset", shlex.join([str(APPS), "reset", name])] * args.reset + sign_in(login)
    with served(name) as origin:
        statewalk("explore", origin + start, "--out", run, "--time", "60s", "--seed", args.seed, *flags)
        made = statewalk("generate", run, "--out", suite)[1]
        exported = statewalk("generate", suite, "--format", "playwright", "--out", project)[1]
        expect(exported["steps"] == made["steps"], f"{exported['steps']} of {made['steps']} steps exported")
        theirs = statistics.median(timed(partial(passes_in_playwright, project))
                                   for _ in range(3 if name in FASTER else 1))
        ours = statistics.median(timed(partial(passes, suite, flaky)) for _ in range(args.runs))
    met = made["coverage"]["regression"]
    figures = (f"{made['tests']} tests, {made['steps']} steps, {met['covered']} of {met['total']} goals; "
               f"{args.runs} runs pass with {len(flaky)} second attempts; "
               f"{ours:.1f} s, Playwright {theirs:.1f} s")
    expect(name not in FASTER or ours <= FASTER[name] * theirs, figures)
    return figures


def apps(args: argparse.Namespace) -> int:
    return score((app[0], partial(app_case, *app, args)) for app in listed(args.apps))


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
    sub = checks.add_parser("apps", help="the default suite of real apps, in statewalk and in Playwright")
    sub.add_argument("apps", nargs="*", default=["todomvc", "django-admin", "dokuwiki"])
    sub.add_argument("--runs", type=int, default=10)
    sub.add_argument("--reset", action="store_true", help="restore the server's data before each test")
    sub.set_defaults(check=apps)
    checks.add_parser("diffs", help="runs of one app, and of the shop's variants").set_defaults(check=diffs)
    sub = checks.add_parser("study", help="event coverage against code coverage on the demo")
    sub.add_argument("--time", default="2m", help="for drafting each suite")
    sub.set_defaults(check=study)
    args = parser.parse_args()
    return args.check(args)


if __name__ == "__main__":
    sys.exit(main())
