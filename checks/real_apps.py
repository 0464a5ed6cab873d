#!/usr/bin/env python3
"""Explores apps of apps/apps.sh for a minute, and replays its findings on a fresh server.

A run must work to its end. Its report is kept under target/real-apps, for a person to look at.
"""
import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from check import HERE, expect, expect_replay, score, statewalk

APPS = HERE / "apps/apps.sh"
RUNS = HERE.parent / "target/real-apps"


@contextmanager
def served(name: str) -> Iterator[str]:
    """Serves a pristine app, and gives its origin."""
    for step in ("install", "reset"):
        subprocess.run([APPS, step, name], check=True, stdout=sys.stderr)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([APPS, "serve", name, str(port)], stdout=quiet, stderr=quiet) as server:
        try:
            while not listens(port):
                expect(server.poll() is None, "the server did not start")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def listed(wanted: list[str]) -> list[tuple[str, str, str]]:
    """The name, start path and login of each wanted app, or of all."""
    rows = [line.split() for line in subprocess.check_output([APPS, "list"], text=True).splitlines()]
    return [(row[0], row[3], row[5]) for row in rows if not wanted or row[0] in wanted]


def sign_in(login: str) -> list[str]:
    """The flags that sign in. The password goes into the environment."""
    if login == "-":
        return []
    username, os.environ["APP_PASSWORD"] = login.split("/")
    return ["--username", username, "--password-env", "APP_PASSWORD"]


def listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def pace(run: Path, seconds: float) -> list[int]:
    counts = [0] * 5
    with (run / "trace.jsonl").open(encoding="utf-8") as trace:
        for record in (json.loads(line)["record"][0] for line in trace if line.startswith('{"record"')):
            if record["purpose"] == "explore" and "act" in record["cause"]:
                counts[min(4, int(record["ms"] / 200 / seconds))] += 1
    return counts


def app_case(name: str, start: str, login: str, args: argparse.Namespace, _: Path) -> str:
    run = RUNS / name
    shutil.rmtree(run, ignore_errors=True)
    flags = ["--out", run, "--time", args.time, "--seed", args.seed, "--block-third-party", *sign_in(login)]
    with served(name) as origin:
        result = statewalk("explore", origin + start, *flags)[1]
    expect(result["stopped"] in ("time", "exhausted"), f"stopped by {result['stopped']}")
    megabytes = (run / "report.html").stat().st_size / 1e6
    expect(megabytes < 10, f"the report has {megabytes:.1f} MB")
    lines = [f"{result['steps']} steps in {result['seconds']:.0f} s, {result['screens']} screens",
             f"a report of {megabytes:.1f} MB",
             f"accuracy {result['accuracy'] or 0:.0%} of {result['repeated_steps']} repeated steps",
             f"steps in each fifth of the time: {pace(run, result['seconds'])}"]
    for finding in result["findings"]:
        lines.append(f"{finding['id']} {finding['message'][:100]!r}: {len(finding['steps'])} steps, "
                     f"{finding['reproduced']} of {finding['attempts']}"
                     + (", needs the explored server" if finding["needs_data"] else ""))
        if finding["reproduced"] and not finding["needs_data"]:
            with served(name) as origin:
                expect_replay(run, finding, origin + start)
    return "\n        ".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=["django-admin", "dokuwiki", "node-red", "tiddlywiki", "todomvc"])
    parser.add_argument("--time", default="60s")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    return score((app[0], partial(app_case, *app, args)) for app in listed(args.apps))


if __name__ == "__main__":
    sys.exit(main())
