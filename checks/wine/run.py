#!/usr/bin/env python3
"""Builds statewalk for Windows, and runs it under Wine with this machine's Chromium. It needs wine, MinGW and rust-src.

It runs the demo attached with --cdp, and then the tests that the workflow runs on Windows. For those statewalk starts
browser.c as its browser. Wine has no UI Automation, so no desktop program is tried.
"""
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target/wine"))
TARGET = "x86_64-pc-windows-gnu"
PROGRAMS = BUILT / TARGET / "debug"
BROWSER = [shutil.which("chromium-headless-shell") or "chromium", "--headless", "--disable-gpu", "--disable-background-networking",
           *["--no-sandbox"] * (os.geteuid() == 0)]
VARIABLES = {
    **os.environ,
    # rustup may have no standard library for the target, so it is built too.
    "RUSTC_BOOTSTRAP": "1",
    "CARGO_TARGET_DIR": str(BUILT),
    "CARGO_PROFILE_DEV_DEBUG": "false",
    "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER": "wine",
    "WINEPREFIX": str(BUILT / "prefix"),
    "WINEPATH": str(PROGRAMS),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=",
}


def cargo(command: str, *arguments: str, **variables: str) -> bool:
    line = ["cargo", command, "-Zbuild-std", "--locked", "--target", TARGET, "--profile", "dev", *arguments]
    return subprocess.run(line, cwd=ROOT, env=VARIABLES | variables, check=False).returncode == 0


def relay(listener: socket.socket) -> None:
    """Each connection becomes the two pipes of a new browser, which ends when it closes."""
    while True:
        connection = listener.accept()[0]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection:
            line = ["sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>&0 >/dev/null 2>&1', "sh", *BROWSER]
            subprocess.Popen([*line, f"--user-data-dir={tempfile.mkdtemp(dir=BUILT / 'profiles')}"], stdin=connection)


def finds_bug_attached() -> bool:
    profile = Path(tempfile.mkdtemp(dir=BUILT / "profiles"))
    flags = ["--remote-debugging-port=0", f"--user-data-dir={profile}"]
    with subprocess.Popen([*BROWSER, *flags], stderr=subprocess.DEVNULL, start_new_session=True) as browser:
        while not (profile / "DevToolsActivePort").exists() and browser.poll() is None:
            time.sleep(0.2)
        port = (profile / "DevToolsActivePort").read_text().split()[0]
        line = ["wine", str(PROGRAMS / "statewalk.exe"), "demo", "--cdp", port]
        done = subprocess.run(line, cwd=profile, env=VARIABLES, stdout=subprocess.PIPE, text=True, check=False)
        os.killpg(browser.pid, signal.SIGKILL)
    print(done.stdout)
    return done.returncode == 1 and "reproduced 3 of 3" in done.stdout


def main() -> int:
    shutil.rmtree(BUILT / "profiles", ignore_errors=True)
    (BUILT / "profiles").mkdir(parents=True)
    if not cargo("build", "--bin", "statewalk"):
        return 1
    for source, flags, out in [("prng.c", ["-shared"], "bcryptprimitives.dll"), ("browser.c", ["-lws2_32"], "browser.exe")]:
        subprocess.run(["x86_64-w64-mingw32-gcc", "-Wall", "-Werror", HERE / source, *flags, "-o", PROGRAMS / out], check=True)
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=relay, args=[listener], daemon=True).start()
    variables = {"CHROME": f"Z:{PROGRAMS / 'browser.exe'}", "RELAY_PORT": str(listener.getsockname()[1])}
    results = {
        "the demo, attached": finds_bug_attached(),
        "the unit tests": cargo("test", "--workspace", "--no-fail-fast", "--lib", "--bins"),
        "the commands": cargo("test", "--workspace", "--test", "command", "--", "any_system", "init::projects", "triage", **variables),
    }
    for name, holds in results.items():
        print(f"{'ok  ' if holds else 'MISS'}  {name}")
    return int(not all(results.values()))


if __name__ == "__main__":
    sys.exit(main())
