#!/usr/bin/env python3
"""Long checks of `learn`. AALpy and pm4py come from the Python that $MINERS_PYTHON names."""
import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from check import HERE, SIGN_IN, expect, score, shop, site, statewalk, table
from measuring import cost, median_time

PASSIVE = ["equivalence", "methods-as-states", "biermann", "k-tails", "cook-wolf", "sk-strings", "gk-tails", "rpni",
           "edsm", "markov", "markov --order 2", "markov-clusters", "scenarios", "temporal"]
SYNOPTIC = {
    "shopping-cart": ["shopping-cart.txt", "--pattern", r"(?<case>\S+) .*/(?<event>[\w-]+)\.php"],
    "osx-login": ["osx-login.txt"],
    "2pc": ["2pc_3nodes_100tx.log", "--column", "case=4", "--column", "event=3"],
}
LEAST_RATIO, MOST_SECONDS, MOST_MEGABYTES = 20, 5, 500


def learn(*arguments: object) -> dict:
    return statewalk("learn", *arguments)[1]


def aalpy(*arguments: object) -> dict:
    return json.loads(subprocess.check_output([os.environ["MINERS_PYTHON"], HERE / "aalpy_peer.py", *arguments]))


def machines_case(folder: Path, algorithm: str, oracle: str, scratch: Path) -> str:
    rows, steps, queries = table(folder / "expected.tsv"), 0, 0
    for row in rows:
        file, own = folder / row["model"], scratch / "own.dot"
        result = learn("--active", file, "--algorithm", algorithm, "--oracle", oracle, "--out", own)
        expect(result["states"] == int(row["states"]), f"{row['model']}: {result['states']} states")
        expect(aalpy("same", file, own)["same"], f"AALpy tells {row['model']} from what was learned")
        steps, queries = steps + result["steps"], queries + result["queries"]
    theirs = sum(int(row[f"{algorithm}_steps"]) for row in rows)
    expect((algorithm, oracle) != ("lsharp", "perfect") or steps <= theirs, f"{steps} steps; AALpy takes {theirs}")
    return f"{len(rows)} exact, in {queries} queries and {steps} steps"


def target_case(file: Path, algorithm: str, states: int, _: Path) -> str:
    result = learn(file, "--algorithm", algorithm)
    expect(result["states"] == states, f"{result['states']} states")
    return f"{states} states; fitness {result['fitness']:.1%}"


def synoptic_case(folder: Path, name: str, _: Path) -> str:
    file, *flags = SYNOPTIC[name]
    theirs = (folder / f"{name}.expected-invariants.txt").read_text()
    ours = learn(folder / file, "--algorithm", "temporal", *flags)["invariants"]
    expect(set(ours) == set(theirs.splitlines()), f"not shared: {sorted(set(ours) ^ set(theirs.splitlines()))}")
    return f"{len(ours)} invariants"


def expected(args: argparse.Namespace) -> int:
    mealy, traces = args.data / "mealy", args.data / "traces"
    return score([
        *((f"{algorithm} with {oracle}", partial(machines_case, mealy, algorithm, oracle))
          for algorithm in ("lsharp", "lstar") for oracle in ("perfect", "wp")),
        *((f"{algorithm} on Abbadingo {name}", partial(target_case, traces / f"abbadingo/{name}.train", algorithm, size))
          for algorithm, name, size in (("rpni", "A", 61), ("edsm", "A", 61), ("edsm", "2", 138))),
        *((name, partial(synoptic_case, traces / "synoptic", name)) for name in SYNOPTIC),
    ])


def laws_case(variant: str, _: Path) -> str:
    with shop(variant) as url:
        status, result = statewalk("learn", "--active", url, "--algorithm", "laws", *SIGN_IN)
    broken = [law["law"] for law in result["laws"] if law["broken"] and law["expected"]]
    edits = [law for law in broken if law.endswith("Cancel = nothing") and law.count(";") == 2]
    expect(broken == edits and bool(broken) == bool(status) == (variant != "base"), f"broken: {broken}")
    return f"{len(result['laws'])} laws; broken: {broken}"


def cart_case(_: Path) -> str:
    with site(HERE / "course/cart-two-items") as url:
        result = learn("--active", url, "--observe", "#note")
    expect(result["states"] == 3 and result["complete"], f"{result['states']} states")
    return f"3 states, in {result['queries']} queries and {result['steps']} steps"


def apps(_: argparse.Namespace) -> int:
    return score([*((variant, partial(laws_case, variant)) for variant in ("base", "cancel-saves")),
                  ("cart-two-items", cart_case)])


def walks(count: int, inputs: int, most_edges: int) -> Iterator[tuple[list[str], int]]:
    """Walks of 1 to 19 events through a random machine of 30 states, each with where it ends."""
    chance, events = random.Random(1), [str(number) for number in range(inputs)]
    edges = [[(event, chance.randrange(30)) for event in chance.sample(events, most_edges)] for _ in range(30)]
    for _ in range(count):
        word, state = [], 0
        for _ in range(chance.randint(1, 19)):
            event, state = chance.choice(edges[state])
            word.append(event)
        yield word, state


def beside(ours: float, theirs: float) -> str:
    figures = f"{ours:.2f} s, AALpy {theirs:.1f} s, {theirs / ours:.0f} times"
    expect(theirs >= LEAST_RATIO * ours, figures)
    return figures


def lsharp_speed(folder: Path, _: Path) -> str:
    files = sorted(folder.glob("*.dot"))
    ours = median_time(lambda: [learn("--active", file) for file in files])
    return beside(ours, sum(aalpy("lsharp", file)["seconds"] for file in files))


def passive_speed(algorithm: str, scratch: Path) -> str:
    file = scratch / "traces.txt"
    if algorithm == "rpni":
        lines = ["100000 4", *(f"{end % 2} {len(word)} {' '.join(word)}" for word, end in walks(100_000, 4, 4))]
    else:
        lines = [" ".join(f"e{event}" for event in word) for word, _ in walks(100_000, 12, 3)]
    file.write_text("\n".join(lines) + "\n")
    flags, theirs = [file, "--algorithm", algorithm, "--hold-out", "0"], aalpy(algorithm, file)
    wholes = median_time(partial(learn, *flags)), median_time(partial(aalpy, algorithm, file))
    ours = statistics.median(learning_time(flags) for _ in range(3))
    return (f"{beside(ours, theirs['seconds'])}; {learn(*flags)['states']} states and {theirs['states']}; "
            f"with starting and reading, {wholes[0]:.2f} s and {wholes[1]:.1f} s")


def learning_time(flags: list[object]) -> float:
    """Like AALpy's figure, it leaves out starting and reading."""
    line = [os.environ.get("STATEWALK", "statewalk"), "learn", *map(str, flags)]
    log = subprocess.run(line, env={**os.environ, "STATEWALK_LOG": "debug"}, capture_output=True, text=True, check=True)
    return float(re.findall(r"learned seconds=(\S+)", log.stderr)[0])


def million_case(algorithm: str, file: Path, _: Path) -> str:
    if not file.exists():
        rows = (f"c{case},e{event},2031-01-{1 + case % 28:02} 10:{step:02}:00\n"
                for case, (word, _) in enumerate(walks(100_500, 12, 3)) for step, event in enumerate(word))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("case,event,time\n" + "".join(rows))
    seconds, megabytes = cost("learn", file, "--algorithm", *algorithm.split())
    figures = f"{seconds:.1f} s, {megabytes:.0f} MB"
    expect(seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES, figures)
    return figures


def speed(args: argparse.Namespace) -> int:
    million = HERE.parent / "target/learning/million.csv"
    return score([
        ("lsharp", partial(lsharp_speed, args.data / "mealy")),
        *((algorithm, partial(passive_speed, algorithm)) for algorithm in ("rpni", "k-tails")),
        *((f"a million events by {name}", partial(million_case, name, million)) for name in PASSIVE[1:]),
    ])


def methods(args: argparse.Namespace) -> int:
    """A damaged trace is an unseen one that has lost an event."""
    chance, source = random.Random(1), args.data / "traces/xes/a22f0n00.xes.gz"
    scratch = HERE.parent / "target/learning"
    scratch.mkdir(parents=True, exist_ok=True)
    traces = json.loads(subprocess.check_output([os.environ["MINERS_PYTHON"], HERE / "pm4py_peer.py", "traces", source]))
    damaged = [[*trace[:cut], *trace[cut + 1:]] for trace in traces[800:] for cut in [chance.randrange(len(trace))]]
    files = {"seen": traces[:800], "unseen": traces[800:], "damaged": damaged}
    for name, own in files.items():
        (scratch / f"{name}.txt").write_text("".join(" ".join(trace) + "\n" for trace in own))
    print("| Method | States | Transitions | Unseen traces accepted | Damaged traces rejected |")
    for name in PASSIVE[1:]:
        unseen, damaged = (learn(scratch / "seen.txt", "--algorithm", *name.split(), "--test-traces", scratch / f"{own}.txt")
                           for own in ("unseen", "damaged"))
        print(f"| `{name}` | {unseen['states']} | {unseen['transitions']} | {unseen['fitness']:.0%} "
              f"| {1 - damaged['fitness']:.0%} |")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = parser.add_subparsers(required=True)
    for check, said in ((expected, "public machines and logs, against their known answers"),
                        (apps, "the shop's laws, and a cart's hidden state"),
                        (speed, "beside AALpy, and on a million events"),
                        (methods, "a table of the passive methods on one log")):
        sub = checks.add_parser(check.__name__, help=said)
        sub.set_defaults(check=check)
        if check is not apps:
            sub.add_argument("--data", type=Path, required=True)
    args = parser.parse_args()
    return args.check(args)


if __name__ == "__main__":
    sys.exit(main())
