#!/usr/bin/env python3
"""Builds the wheel, the archive and the npm packages for this machine, from one build of the program.

It needs Rust, npm and the tools of requirements.txt on the PATH. It prints the archive's path, and the others lie beside it.
"""
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
AXE_LICENCES = sorted((ROOT / "crates/drivers/vendor/axe-core").glob("LICENSE*"))
LICENCE = "(MIT OR Apache-2.0) AND MPL-2.0"
# Rust's name of each machine, and Node's.
MACHINES = {
    "x86_64-unknown-linux-gnu": ("linux", "x64"),
    "aarch64-unknown-linux-gnu": ("linux", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-pc-windows-msvc": ("win32", "x64"),
    "aarch64-pc-windows-msvc": ("win32", "arm64"),
}
COMPLETIONS = {
    "bash": "bash-completion/completions/statewalk",
    "zsh": "zsh/site-functions/_statewalk",
    "fish": "fish/vendor_completions.d/statewalk.fish",
    "powershell": "powershell/statewalk.ps1",
}


def run(program: str | Path, *arguments: str | Path) -> str:
    found = shutil.which(program) or sys.exit(f"error: {program} is missing; docs/releasing.md says what is needed")
    done = subprocess.run([found, *arguments], cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode != 0:
        sys.exit(f"error: {program} ended with status {done.returncode}")
    return done.stdout


def copy_into(folder: Path, *files: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        (shutil.copytree if file.is_dir() else shutil.copy)(file, folder / file.name)


def copy_licences(folder: Path) -> None:
    copy_into(folder, *ROOT.glob("LICENSE-*"))
    copy_into(folder / "axe-core", *AXE_LICENCES)


def build_wheel(target: str, built: Path, out: Path) -> Path:
    """Returns the program in it. On Linux, maturin fails if that needs a glibc newer than 2.17."""
    system = MACHINES[target][0]
    flags = {
        "linux": ["--zig", "--compatibility", "manylinux2014"],
        # The program then needs no Visual C++ runtime.
        "win32": ["--config", f"target.{target}.rustflags=['-C', 'target-feature=+crt-static']"],
    }
    run("maturin", "build", "--target", target, "--out", out, *flags.get(system, []))
    return built / target / "dist" / ("statewalk.exe" if system == "win32" else "statewalk")


def build_archive(name: str, program: Path, scratch: Path, out: Path) -> str:
    share = scratch / name / "share"
    copy_into(scratch / name / "bin", program)
    copy_into(share / "doc/statewalk", *(ROOT / each for each in ("README.md", "CHANGELOG.md", "docs", "examples")))
    copy_licences(share / "doc/statewalk")
    run(program, "man", "--out", share / "man/man1")
    for shell, file in COMPLETIONS.items():
        (share / file).parent.mkdir(parents=True)
        (share / file).write_text(run(program, "completions", shell), encoding="utf-8", newline="\n")
    return shutil.make_archive(str(out / name), "zip" if program.suffix == ".exe" else "gztar", scratch, name)


def pack_for_npm(manifest: dict[str, object], files: list[Path], scratch: Path, out: Path) -> None:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    copy_into(folder, *files)
    copy_licences(folder)
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    run("npm", "pack", "--silent", "--pack-destination", out, folder)


def build_npm_packages(crate: dict[str, str], target: str, program: Path, scratch: Path, out: Path) -> None:
    """`statewalk` names a package for each machine as optional, and npm installs the one that fits."""
    system, processor = MACHINES[target]
    shared: dict[str, object] = {"version": crate["version"], "license": LICENCE}
    if crate["repository"]:
        shared["repository"] = {"type": "git", "url": f"git+{crate['repository']}.git"}
    of_machine = {
        "name": f"@statewalk/{system}-{processor}",
        "description": f"The statewalk program for {system} on {processor}. Install the package statewalk, which picks it.",
        "os": [system],
        "cpu": [processor],
        **({"libc": ["glibc"]} if system == "linux" else {}),
        "preferUnplugged": True,
    }
    launcher = {
        "name": "statewalk",
        "description": crate["description"],
        "bin": {"statewalk": "statewalk.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"@statewalk/{'-'.join(machine)}": crate["version"] for machine in MACHINES.values()},
    }
    pack_for_npm(of_machine | shared, [program], scratch, out)
    pack_for_npm(launcher | shared, [ROOT / "packaging/statewalk.mjs", ROOT / "README.md"], scratch, out)


def main() -> None:
    target = run("rustc", "--print", "host-tuple").strip()
    if target not in MACHINES:
        sys.exit(f"error: there are no packages for {target}; `cargo install --locked --path crates/statewalk` builds the program")
    workspace = json.loads(run("cargo", "metadata", "--no-deps", "--format-version", "1"))
    crate = next(each for each in workspace["packages"] if each["name"] == "statewalk")
    built = Path(workspace["target_directory"])
    out = built / "packages"
    shutil.rmtree(out, ignore_errors=True)
    program = build_wheel(target, built, out)
    with tempfile.TemporaryDirectory() as scratch:
        build_npm_packages(crate, target, program, Path(scratch), out)
        archive = build_archive(f"statewalk-{crate['version']}-{target}", program, Path(scratch), out)
    print(*(f"built {file}" for file in sorted(out.iterdir())), sep="\n", file=sys.stderr)
    print(archive)


if __name__ == "__main__":
    main()
