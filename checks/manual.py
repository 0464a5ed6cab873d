#!/usr/bin/env python3
"""Runs the shell commands of the README and the tutorial, each page in an empty folder.

A line must end with status 0, or with 1 if its comment says `status 1`. Lines that build statewalk are left to
`./dev package`, and the port 3000 becomes a free one, on which a small page is served for the README.
"""
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from check import HERE, expect, score, site

ROOT = HERE.parent


def commands(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [line for block in blocks for line in block.splitlines() if not line.startswith(("./dev", "cargo"))]


def page_case(page: Path, app: Path | None, scratch: Path) -> str:
    (scratch / "bin").mkdir()
    (scratch / "bin/statewalk").symlink_to(Path(os.environ["STATEWALK"]).resolve())
    (scratch / "examples").symlink_to(ROOT / "examples")
    variables = {**os.environ, "PATH": f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    with ExitStack() as stack:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = stack.enter_context(site(app)).split(":")[2].strip("/") if app else str(probe.getsockname()[1])
        for line in commands(page):
            done = subprocess.run(["bash", "-c", line.replace("3000", port).replace(" --open", "")], cwd=scratch, env=variables,
                                  stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, timeout=600)
            expect(done.returncode == int("status 1" in line), f"{line}\nstatus {done.returncode}\n{done.stdout[-1500:]}{done.stderr[-500:]}")
            print(f"$ {line}\n{done.stdout}" * ("-v" in sys.argv), end="")
    return f"{len(commands(page))} commands"


if __name__ == "__main__":
    sys.exit(score([("README", partial(page_case, ROOT / "README.md", ROOT / "checks/course/clean-catalogue")),
                    ("tutorial", partial(page_case, ROOT / "docs/tutorial.md", None))]))
