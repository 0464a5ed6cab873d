#!/usr/bin/env python3
"""Long checks of `check`: against NuSMV, whose Python is $NUSMV_PYTHON, and on the shop."""
import argparse
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from check import HERE, SIGN_IN, expect, score, shop, statewalk, table
from random_smv import random_program

ATOMS = ("p", "q", "r")
LEAST_RATIO = 100
MOST_SECONDS_TO_REFUSE = 10


def nusmv(file: Path) -> tuple[list[bool], float]:
    """The verdicts, and the seconds of checking."""
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    done = subprocess.run([os.environ["NUSMV_PYTHON"], HERE / "nusmv.py", file], capture_output=True, text=True,
                          errors="replace", check=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (most, most)))
    seconds = re.search(r"^seconds (\S+)", done.stdout, re.MULTILINE)
    expect(done.returncode == 0 and seconds, f"NuSMV refuses {file.name}: {done.stderr[-400:]}")
    verdicts = re.findall(r"^\s+\[CTL\s+(True|False)\s", done.stdout, re.MULTILINE)
    return [verdict == "True" for verdict in verdicts], float(seconds[1])


def ours(model: Path, *flags: object) -> list[bool]:
    return [result["holds"] for result in statewalk("check", model, *flags)[1]["results"]]


def expected_case(file: Path, rows: list[dict], _: Path) -> str:
    wanted = [row["nusmv_2.5.4"] == "true" for row in rows]
    expect(ours(file) == wanted, "the file's own formulas differ")
    expect(ours(file, *(f"--formula={row['spec']}" for row in rows)) == wanted, "the table's formulas differ")
    return f"{len(rows)} verdicts"


def expected(args: argparse.Namespace) -> int:
    rows = table(args.folder / "expected.tsv")
    return score((model, partial(expected_case, args.folder / f"{model}.smv", [r for r in rows if r["model"] == model]))
                 for model in dict.fromkeys(row["model"] for row in rows))


def example_case(file: Path, _: Path) -> str:
    began = time.monotonic()
    done = subprocess.run([os.environ.get("STATEWALK", "statewalk"), "check", file], capture_output=True, text=True,
                          check=False)
    seconds = time.monotonic() - began
    if done.returncode == 2:
        refusal = f"refused in {seconds:.1f} s: {done.stderr.splitlines()[0]}"
        expect(seconds < MOST_SECONDS_TO_REFUSE, refusal)
        return refusal
    # NuSMV lists the formulas of instances before those of main.
    results = sorted(statewalk("check", file)[1]["results"], key=lambda result: " IN " not in result["formula"])
    own, theirs = [result["holds"] for result in results], nusmv(file)[0]
    expect(own == theirs, f"{own}, and NuSMV says {theirs}")
    return f"{len(own)} verdicts in {seconds:.1f} s"


def random_formula(rng: random.Random, depth: int, size: int) -> str:
    """Brackets are often left out, so that precedence is compared too."""
    if depth == 0:
        return rng.choice([*ATOMS, f"state = {rng.randint(1, size)}", f"state + 1 > {rng.randint(1, size)}"])

    def part() -> str:
        inner = random_formula(rng, rng.randrange(depth), size)
        return inner if rng.random() < 0.4 else f"({inner})"

    first = rng.randint(0, 3)
    bounds, quantifier = f"{first}..{first + rng.choice([0, 1, 2, 3, 40])}", rng.choice("EA")
    return rng.choice([
        lambda: f"{part()} {rng.choice(['&', '|', '->', '<->', 'xor', 'xnor'])} {part()}",
        lambda: f"{part()} {rng.choice(['&', '|', '->'])} !{quantifier}{rng.choice('XFG')} {part()}",
        lambda: f"{quantifier}{rng.choice('XFG')} {part()}",
        lambda: f"{quantifier}{rng.choice('FG')} {part()}",
        lambda: f"{quantifier}B{rng.choice('FG')} {bounds} {part()}",
        lambda: f"{quantifier} [{part()} U {part()}]",
        lambda: f"{quantifier} [{part()} BU {bounds} {part()}]",
    ])()


def members(states: list[int]) -> str:
    return "{" + ", ".join(str(state + 1) for state in states) + "}"


def by_cases(successors: list[list[int]], initial: list[int]) -> str:
    cases = "".join(f"state = {state + 1}: {members(each)};\n" for state, each in enumerate(successors))
    return (f"MODULE main\nVAR state: 1..{len(successors)};\n"
            f"ASSIGN init(state) := {members(initial)};\nnext(state) := case\n{cases}esac;\n")


def random_model(rng: random.Random, formulas: int) -> str:
    size = rng.randint(2, 30)

    def some(most: int) -> list[int]:
        return rng.sample(range(size), rng.randint(1, min(size, most)))

    text = by_cases([some(rng.choice([1, 2, 3])) for _ in range(size)], some(rng.choice([1, 1, 3])))
    text += "DEFINE\n" + "".join(f"{atom} := state in {members(some(size))};\n" for atom in ATOMS)
    text += "".join(f"FAIRNESS state in {members(some(size))}\n" for _ in range(rng.choice([0, 0, 1, 2])))
    return text + "".join(f"SPEC {random_formula(rng, 4, size)}\n" for _ in range(formulas))


def random_system(rng: random.Random, formulas: int) -> str:
    return random_program(rng) + "".join(f"SPEC {random_formula(rng, 3, 3)}\n" for _ in range(formulas))


def random_case(make: Callable[[random.Random, int], str], seeds: range, formulas: int, scratch: Path) -> str:
    file, true = scratch / "random.smv", 0
    for seed in seeds:
        file.write_text(make(random.Random(seed), formulas), encoding="utf-8")
        theirs, own = nusmv(file)[0], ours(file)
        expect(len(theirs) == formulas and own == theirs,
               f"seed {seed}: {own}, and NuSMV says {theirs}\n{file.read_text(encoding='utf-8')}")
        true += sum(theirs)
    return f"{len(seeds)} with {formulas} formulas each; {true} of those are true"


def export_case(run: Path, view: str, formulas: list[str], scratch: Path) -> str:
    file, flags = scratch / "export.smv", [f"--formula={formula}" for formula in formulas]
    statewalk("export", run, "--view", view, "--format", "smv", "--out", file, *flags)
    theirs = nusmv(file)[0]
    expect(theirs and theirs == ours(file), f"NuSMV says {theirs} of the file, and statewalk {ours(file)}")
    expect(not formulas or theirs == ours(run, *flags), f"NuSMV says {theirs} of the file, but not so the run")
    return f"NuSMV says {theirs}"


def shop_case(variant: str, seed: int, scratch: Path) -> str:
    run, has_trap = scratch / "run", variant == "dead-end"
    with shop(variant) as url:
        statewalk("explore", url, "--out", run, "--time", "20s", "--seed", seed, *SIGN_IN)
    stored = statewalk("check", run)[1]["results"]
    with shop(variant) as url:
        status, live = statewalk("check", run, "--live", "--time", "20s", "--target", url)
    for results in (stored, live["results"]):
        failing = [result["name"] for result in results if not result["holds"]]
        expect(("No screen is a trap" in failing) if has_trap else not failing, f"these fail: {failing}")
    trap = next(result for result in live["results"] if "trap" in result["name"])
    expect(status == has_trap == (trap["confirmed"] and trap["conclusive"]), f"status {status}, and {trap}")
    formulas = ["AG EF home", 'AG !(enabled("Checkout") & count("Remove") = 0)', 'EBF 0..1 screen("Orders")']
    export_case(run, "navigation", [], scratch)
    export_case(run, "states", formulas, scratch)
    return "; ".join(step["description"] for step in trap["path"])


def demo_case(scratch: Path) -> str:
    statewalk("demo", "--out", scratch / "run", "--time", "20s", "--no-shrink")
    return "; ".join(export_case(scratch / "run", view, [], scratch) for view in ("navigation", "states"))


def by_bits(successors: list[list[int]]) -> str:
    """NuSMV's better encoding: a boolean for each bit of the state, and the edges as a tree of cases on those."""
    bits = range((len(successors) - 1).bit_length())

    def cube(state: int, form: str) -> str:
        return " & ".join("!" * (~state >> bit & 1) + form.format(bit) for bit in reversed(bits))

    def tree(first: int, bit: int) -> str:
        if first >= len(successors):
            return "FALSE"
        if bit < 0:
            return " | ".join(f"({cube(state, 'next(b{})')})" for state in successors[first])
        return f"case b{bit}: {tree(first + (1 << bit), bit - 1)};\nTRUE: {tree(first, bit - 1)}; esac"

    variables = "".join(f"b{bit}: boolean;\n" for bit in reversed(bits))
    return (f"MODULE main\nVAR {variables}DEFINE first := {cube(0, 'b{}')};\nINIT first\nTRANS {tree(0, bits[-1])}\n")


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def speed_case(size: int, scratch: Path) -> str:
    rng = random.Random(1)
    successors = [[(state + 1) % size, rng.randrange(size), rng.randrange(size)] for state in range(size)]
    own, bits, spec = scratch / "cases.smv", scratch / "bits.smv", "SPEC AG EF first\n"
    own.write_text(by_cases(successors, [0]) + "DEFINE first := state = 1;\n" + spec, encoding="utf-8")
    bits.write_text(by_bits(successors) + spec, encoding="utf-8")
    expect(ours(own) == nusmv(bits)[0] == [True], "the verdicts differ")
    bench = ["cargo", "bench", "--quiet", "--locked", "-p", "statewalk-ctl", "--bench", "checking", "--", own]
    checking = float(subprocess.check_output(bench, cwd=HERE))
    theirs = statistics.median(nusmv(bits)[1] for _ in range(3))
    whole = [statistics.median(seconds_of(work) for _ in range(3)) for work in (partial(ours, own), partial(nusmv, bits))]
    figures = (f"checking: {checking * 1000:.2f} ms, NuSMV {theirs * 1000:.0f} ms, {theirs / checking:.0f} times; "
               f"whole commands: {whole[0] * 1000:.0f} ms and {whole[1] * 1000:.0f} ms, {whole[1] / whole[0]:.0f} times")
    expect(theirs >= LEAST_RATIO * checking, figures)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["expected", "examples", "random", "apps", "speed"])
    parser.add_argument("--folder", type=Path, help="SMV files; for `expected`, with their verdicts in expected.tsv")
    parser.add_argument("--graphs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.check == "expected":
        return expected(args)
    if args.check == "examples":
        return score((str(file.relative_to(args.folder)), partial(example_case, file))
                     for file in sorted(args.folder.rglob("*.smv")))
    seeds = range(args.seed, args.seed + args.graphs)
    return score({
        "random": [("random programs", partial(random_case, random_system, seeds, 10)),
                   ("random graphs", partial(random_case, random_model, seeds, 10))],
        "apps": [*((name, partial(shop_case, name, args.seed)) for name in ("base", "dead-end")), ("demo", demo_case)],
        "speed": [("10,000 states", partial(speed_case, 10_000))],
    }[args.check])


if __name__ == "__main__":
    sys.exit(main())
