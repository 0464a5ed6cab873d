#!/usr/bin/env python3
"""Checks that statewalk finishes the jobs of two modern apps, with default settings and one worker.

What Gitea holds afterwards is read from its own database, and not from statewalk's report.
"""
import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from check import expect, score, statewalk
from real_apps import APPS, RUNS, served

GITEA_TABLES = {
    "repository": "repository",
    "file": "repository where is_empty = 0",
    "issue": "issue where is_pull = 0",
    "comment": "comment where type = 0",
    "label": "label",
    "milestone": "milestone",
    "release": "release where is_tag = 0",
    "organisation": "user where type = 1",
    "pull request": "pull_request",
}
FEWEST_KINDS = 8


def explore(app: str, time: str, seed: str, *flags: str) -> dict:
    shutil.rmtree(RUNS / app, ignore_errors=True)
    with served(app) as url:
        common = ["--out", RUNS / app, "--time", time, "--seed", seed, "--block-third-party"]
        return statewalk("explore", url, *common, *flags, timeout=900)[1]


def gitea(seed: str, _: Path) -> str:
    os.environ["APP_PASSWORD"] = "admin-pass-1"
    result = explore("gitea", "5m", seed, "--username", "admin", "--password-env", "APP_PASSWORD")
    data = Path(subprocess.check_output([APPS, "folder", "gitea"], text=True).strip()) / "data/data"
    with closing(sqlite3.connect(data / "gitea.db")) as database:
        made = [kind for kind, rows in GITEA_TABLES.items() if database.execute(f"select 1 from {rows}").fetchone()]
    if any(data.glob("gitea-repositories/*/*.wiki.git/refs/heads/*")):
        made.append("wiki page")
    expect(len(made) >= FEWEST_KINDS, f"it made only {', '.join(made)}")
    return f"{result['steps']} steps made {len(made)} of 10: {', '.join(made)}"


def react_admin(seed: str, _: Path) -> str:
    result = explore("react-admin", "2m", seed)
    expect(any("post" in kind["kind"] for kind in result["records"]), "it made no post")
    crashes = [each for each in result["findings"] if "reading 'slice'" in each["message"] and each["reproduced"]]
    expect(crashes, f"the crash was not found in {result['steps']} steps")
    return f"{result['steps']} steps; the crash has a path of {len(crashes[0]['steps'])}"


def main() -> int:
    cases = {"gitea": gitea, "react-admin": react_admin}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"{' or '.join(cases)}; by default both")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    return score((name, partial(case, args.seed)) for name, case in cases.items() if name in (args.apps or cases))


if __name__ == "__main__":
    sys.exit(main())
