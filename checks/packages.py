#!/usr/bin/env python3
"""Installs each package that `./dev package` has built, and lets it find the demo's bug.

Each goes into an empty folder outside the checkout, with no Rust on the PATH, no registry and no install script.
With --timed, the time from starting to install until the finding may be a minute at most.
"""
import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

LIMIT_SECONDS = 60
FOLDERS = [each for each in os.environ["PATH"].split(os.pathsep) if not any(shutil.which(tool, path=each) for tool in ("cargo", "rustc"))]
VARIABLES = {**os.environ, "PATH": os.pathsep.join(FOLDERS)}


def run(command: list[str | Path], folder: Path, status: int = 0) -> str:
    program = shutil.which(command[0]) or sys.exit(f"{command[0]} is missing")
    done = subprocess.run([program, *command[1:]], cwd=folder, env=VARIABLES, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != status:
        sys.exit(f"MISS  {command}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def by_npm(packages: Path, folder: Path) -> list[str | Path]:
    (folder / "package.json").write_text("{}")
    run(["npm", "install", "--offline", "--ignore-scripts", "--no-audit", *packages.glob("*.tgz")], folder)
    return ["npx", "--no", "statewalk"]


def by_pip(packages: Path, folder: Path) -> list[str | Path]:
    programs = folder / ".venv" / ("Scripts" if os.name == "nt" else "bin")
    run([sys.executable, "-m", "venv", ".venv"], folder)
    run([programs / "python", "-m", "pip", "install", "--no-index", "--find-links", packages, "statewalk"], folder)
    return [programs / "statewalk"]


def from_archive(packages: Path, folder: Path) -> list[str | Path]:
    shutil.unpack_archive(next(packages.glob("*.zip" if os.name == "nt" else "*.tar.gz")), folder)
    return [next(folder.iterdir()) / "bin/statewalk"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path)
    parser.add_argument("--timed", action="store_true")
    options = parser.parse_args()
    ways: dict[str, Callable[[Path, Path], list[str | Path]]] = {"npm": by_npm, "wheel": by_pip, "archive": from_archive}
    misses = 0
    for name, install in ways.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, began = Path(scratch), time.monotonic()
            program = install(options.packages.resolve(), folder)
            installed = time.monotonic() - began
            said, seconds = run([*program, "demo"], folder, status=1), time.monotonic() - began
            has_bug = "TypeError" in said and "reproduced" in said and (folder / "statewalk-out/1/report.html").is_file()
            is_fine = has_bug and not (options.timed and seconds > LIMIT_SECONDS)
            print(f"{'ok  ' if is_fine else 'MISS'}  {name}: installed in {installed:.1f} s, and the bug was reported after {seconds:.1f} s")
            misses += not is_fine
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
