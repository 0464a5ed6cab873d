#!/usr/bin/env python3
"""Makes the default suite of real apps with no reset command, and runs it and its export where it was not made.

Each run has a fresh server. What is made is kept under target/suites.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest import mock

from check import HERE, Miss, expect, score, statewalk
from real_apps import listed, served, sign_in
from suites import KEPT, emptied

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
MODULES = HERE.parent / "node_modules"
EXPLORING_SECONDS = 120
DAYS_ON = 31


def browser() -> str:
    return os.environ.get("CHROME") or next(filter(None, map(shutil.which, BROWSERS)))


def opens(address: str) -> bool:
    try:
        with urllib.request.urlopen(address):
            return True
    except urllib.error.HTTPError:
        return False


@dataclass
class AppSuite:
    """The suite of an app, and its export."""

    app: str
    start: str
    login: str
    # The folder under target/suites that holds those of its check.
    check: str = "fresh"
    flaky: list[dict] = field(default_factory=list)

    @property
    def file(self) -> Path:
        return KEPT / self.check / self.app / "suite.json"

    @property
    def project(self) -> Path:
        return KEPT / self.check / self.app / "playwright"

    def make(self, seconds: int, seed: int) -> float:
        """Explores the app, and generates the suite. Returns how long generating took.

        That meets all that exploring has left on the server, unless exploring has broken the app for good.
        """
        run = emptied(f"{self.check}/{self.app}") / "run"

        def generate(origin: str) -> float:
            began = time.monotonic()
            statewalk("generate", run, "--target", origin + self.start, "--out", self.file, "--time", f"{seconds}s")
            return time.monotonic() - began

        with served(self.app) as origin:
            statewalk("explore", origin + self.start, "--out", run, "--time", f"{EXPLORING_SECONDS}s", "--seed", seed,
                      "--no-shrink", "--block-third-party", *sign_in(self.login))
            if opens(origin + self.start):
                return generate(origin)
        with served(self.app) as origin:
            return generate(origin)

    def export(self) -> None:
        with served(self.app) as origin:
            status, made = statewalk("generate", self.file, "--target", origin + self.start, "--format", "playwright",
                                     "--out", self.project)
        expect(status == 0, f"the export is incomplete: {made.get('incomplete')}")
        linted = subprocess.run(["node", HERE / "lint-export.mjs", self.project], capture_output=True, text=True,
                                check=False)
        expect(linted.returncode == 0, f"the export is not clean: {linted.stdout}{linted.stderr}")

    def tests(self) -> list[dict]:
        return json.loads(self.file.read_text(encoding="utf-8"))["tests"]

    def failures(self, origin: str, *flags: str) -> list[dict]:
        sign_in(self.login)
        result = statewalk("test", self.file, "--target", origin + self.start, "--screenshots", self.file.parent,
                           "--report", self.file.with_name("test.html"), *flags)[1]
        self.flaky += result["flaky"]
        return result["failures"]

    def passes(self, *flags: str) -> float:
        """Returns how long the tests took."""
        with served(self.app) as origin:
            began = time.monotonic()
            for each in self.failures(origin, *flags):
                raise Miss(f"{each['test']!r}, step {each['step']}: expected {each['expected']}; saw {each['seen']}")
            return time.monotonic() - began

    def passes_in_playwright(self, *flags: str) -> float:
        log = self.project / "runner.log"
        with served(self.app) as origin, log.open("w", encoding="utf-8") as out:
            began = time.monotonic()
            done = subprocess.run(["node", MODULES / "@playwright/test/cli.js", "test", "--reporter=list", *flags],
                                  cwd=self.project, stdout=out, stderr=out, check=False,
                                  env={**os.environ, "CHROME": browser(), "BASE_URL": origin + self.start})
            expect(done.returncode == 0, f"Playwright fails; see {log}")
            return time.monotonic() - began

    def places_in_export(self) -> list[str]:
        """The file and line of each exported test."""
        return [f"{file.name}:{number}" for file in sorted(self.project.glob("*.spec.js"))
                for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
                if line.lstrip().startswith("test(")]


@contextmanager
def a_month_on() -> Iterator[None]:
    """Moves the clock of the programs that are started meanwhile. A server written in Go keeps the real one."""
    library = subprocess.check_output(["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"], text=True).strip()
    with mock.patch.dict(os.environ, LD_PRELOAD=library, FAKETIME=f"+{DAYS_ON}d", FAKETIME_DONT_FAKE_MONOTONIC="1",
                         FAKETIME_FORCE_MONOTONIC_FIX="0", NO_FAKE_STAT="1"):
        page = "data:text/html,<script>document.write(Date.now())</script>"
        shown = subprocess.run([browser(), "--headless", "--no-sandbox", "--dump-dom", page], capture_output=True,
                               text=True, check=True).stdout
        seconds = int("".join(filter(str.isdigit, shown))) / 1000
        expect(seconds > time.time() + (DAYS_ON - 1) * 86400, "the browser's clock has not moved")
        yield


def made_case(suite: AppSuite, args: argparse.Namespace) -> str:
    took = suite.make(args.time, args.seed)
    expect(took <= args.time, f"generating took {took:.0f} s of {args.time}")
    steps = sum(len(test["steps"]) for test in suite.tests())
    return f"{len(suite.tests())} tests with {steps} steps, in {took:.0f} s of {args.time}"


def repeated_case(suite: AppSuite, runs: int) -> str:
    seconds = statistics.median(suite.passes() for _ in range(runs))
    return f"{runs} runs of {seconds:.0f} s, with {len(suite.flaky)} second attempts"


def repeated_export_case(suite: AppSuite, runs: int) -> str:
    return f"{runs} runs of {statistics.median(suite.passes_in_playwright() for _ in range(runs)):.0f} s"


def alone_case(suite: AppSuite) -> str:
    count = len(suite.tests())
    return f"{len([suite.passes('--shard', f'{number}/{count}') for number in range(1, count + 1)])} tests"


def alone_export_case(suite: AppSuite) -> str:
    places = suite.places_in_export()
    expect(len(places) == len(suite.tests()), f"the export has {len(places)} tests")
    return f"{len([suite.passes_in_playwright(place) for place in places])} tests"


def later_case(suite: AppSuite) -> None:
    with a_month_on():
        suite.passes()
        suite.passes_in_playwright()


def cases(suite: AppSuite, args: argparse.Namespace) -> dict[str, Callable[[], str | None]]:
    return {
        "generate": partial(made_case, suite, args),
        "export": suite.export,
        "repeated": partial(repeated_case, suite, args.runs),
        "repeated-export": partial(repeated_export_case, suite, args.runs),
        "alone": partial(alone_case, suite),
        "alone-export": partial(alone_export_case, suite),
        "later": partial(later_case, suite),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=["gitea", "django-admin", "react-admin"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time", type=int, default=150, help="the seconds that generating may take")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", nargs="+", metavar="CASE", help="these cases alone, on the suite that is kept")
    args = parser.parse_args()
    suites = [AppSuite(*app) for app in listed(args.apps)]
    for suite in suites:
        sign_in(suite.login)
    return score((f"{suite.app} {name}", lambda _, case=case: case()) for suite in suites
                 for name, case in cases(suite, args).items() if name in (args.only or [name]))


if __name__ == "__main__":
    sys.exit(main())
