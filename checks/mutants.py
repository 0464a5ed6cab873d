#!/usr/bin/env python3
"""Breaks the handlers of real apps one at a time, and counts how many of these mutants the default suite catches.

A row of mutants.tsv names a function, and a statement that is put first in it. Its last column says what a person would
see of that, or has "-" if nothing shows. Only the mutants that show are run.
"""
import argparse
import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from check import HERE, expect, score, table
from fresh_suites import AppSuite
from real_apps import APPS, listed, served

LEAST_SHARE = 0.9
# The tests are run in this many parts, and a mutant that one part catches is spared the others.
SHARDS = 6


def with_python_statement(source: str, function: str, statement: str) -> str:
    node = ast.parse(source)
    for name in function.split("."):
        node = next(each for each in node.body if getattr(each, "name", None) == name)
    first, lines = node.body[0], source.splitlines(keepends=True)
    lines.insert(first.lineno - 1, " " * first.col_offset + statement + "\n")
    return "".join(lines)


def with_javascript_statement(source: str, function: str, statement: str) -> str:
    mutated, count = re.subn(rf"\b{function}: function \(.*\) {{", lambda head: f"{head[0]} {statement}", source)
    expect(count == 1, f"{count} functions are named {function}")
    return mutated


@contextmanager
def mutated(mutant: dict[str, str]) -> Iterator[None]:
    folder = Path(subprocess.check_output([APPS, "folder", mutant["app"]], text=True).strip())
    [file] = folder.glob(f"**/{mutant['file']}")
    source = file.read_bytes()
    insert = with_python_statement if file.suffix == ".py" else with_javascript_statement
    try:
        file.write_text(insert(source.decode(), mutant["function"], mutant["statement"]), encoding="utf-8")
        yield
    finally:
        file.write_bytes(source)


def catch(suite: AppSuite, mutant: dict[str, str]) -> dict | None:
    """The first failure that comes again when its test is run alone. One that does not is no sign of the mutant."""
    with mutated(mutant), served(suite.app) as origin:
        for number in range(1, SHARDS + 1):
            for failure in suite.failures(origin, "--shard", f"{number}/{SHARDS}"):
                if suite.failures(origin, "--filter", failure["test"]):
                    return failure
                print(f"      by chance: {told(failure)}", flush=True)
    return None


def told(failure: dict) -> str:
    return f"{failure['test']!r} expected {failure['expected']}; saw {failure['seen']}"


def app_case(suite: AppSuite, args: argparse.Namespace, _: Path) -> str:
    if not args.kept:
        suite.make(args.time, args.seed)
    mutants = [row for row in table(HERE / "mutants.tsv") if row["app"] == suite.app and row["seen"] != "-"]
    if args.only:
        mutants = [row for row in mutants if row["function"] in args.only]
    else:
        suite.passes()
    caught = 0
    for mutant in mutants:
        failure = catch(suite, mutant)
        caught += failure is not None
        print(f"      {mutant['function']} ({mutant['seen']}): {told(failure) if failure else 'SURVIVED'}", flush=True)
    figures = f"{len(suite.tests())} tests catch {caught} of {len(mutants)} mutants"
    expect(caught >= LEAST_SHARE * len(mutants) > 0, figures)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=["todomvc", "django-admin"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time", type=int, default=600, help="the seconds that generating may take")
    parser.add_argument("--kept", action="store_true", help="use the suite that is kept under target/suites")
    parser.add_argument("--only", nargs="+", metavar="FUNCTION", help="these mutants alone")
    args = parser.parse_args()
    return score((app[0], partial(app_case, AppSuite(*app, "mutants"), args)) for app in listed(args.apps))


if __name__ == "__main__":
    sys.exit(main())
