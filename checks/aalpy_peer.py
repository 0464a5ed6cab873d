"""AALpy as a peer and a judge. It prints one JSON object, whose `seconds` leave out starting and reading.

usage: aalpy_peer.py same A.dot B.dot | lsharp MACHINE.dot | rpni FILE.abbadingo | k-tails TRACES.txt
"""
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from aalpy import (
    AutomatonSUL,
    PerfectKnowledgeEqOracle,
    bisimilar,
    load_automaton_from_file,
    run_RPNI,
)
from aalpy.base import Automaton
from aalpy.learning_algs import run_Lsharp
from aalpy.learning_algs.general_passive.GsmAlgorithms import run_k_tails


def timed(learn: Callable[[], Automaton]) -> dict[str, float]:
    began = time.monotonic()
    return {"states": len(learn().states), "seconds": time.monotonic() - began}


def rows(file: str) -> list[list[str]]:
    return [line.split() for line in Path(file).read_text().splitlines()]


def machine_in(file: str) -> Automaton:
    """AALpy would take the spaces in `input / output` for parts of the names."""
    with tempfile.TemporaryDirectory() as folder:
        tight = Path(folder, "machine.dot")
        tight.write_text(re.sub(r'(label="[^"/]*?) */ *', r"\1/", Path(file).read_text()))
        return load_automaton_from_file(tight, "mealy")


def same(one: str, other: str) -> dict[str, bool]:
    return {"same": bisimilar(machine_in(one), machine_in(other))}


def lsharp(file: str) -> dict[str, float]:
    machine = load_automaton_from_file(file, "mealy")
    inputs, system = machine.get_input_alphabet(), AutomatonSUL(load_automaton_from_file(file, "mealy"))
    oracle = PerfectKnowledgeEqOracle(inputs, system, machine)
    return timed(lambda: run_Lsharp(inputs, system, oracle, "mealy", print_level=0))


def rpni(file: str) -> dict[str, float]:
    examples = [(tuple(word), label == "1") for label, _, *word in rows(file)[1:]]
    return timed(lambda: run_RPNI(examples, "dfa", print_info=False))


def k_tails(file: str) -> dict[str, float]:
    traces = [[(event, "ok") for event in row] for row in rows(file)]
    return timed(lambda: run_k_tails(traces, "mealy", 2, print_info=False))


if __name__ == "__main__":
    work = {"same": same, "lsharp": lsharp, "rpni": rpni, "k-tails": k_tails}[sys.argv[1]]
    print(json.dumps(work(*sys.argv[2:])))
