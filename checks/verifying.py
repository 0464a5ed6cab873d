#!/usr/bin/env python3
"""Long checks of nets and of `verify`. pm4py comes from the Python that $MINERS_PYTHON names."""
import argparse
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from check import HERE, expect, score, statewalk, table
from measuring import cost, median_time

EXAMPLES = sorted((HERE.parent / "examples").glob("*.fill"))
WORDS = {"all-paths": "A", "exists-path": "E", "globally": "G", "finally": "F", "next": "X"}
LEAST_RATIO, MOST_MEGABYTES, MOST_SECONDS = 20, 1000, 5


def pm4py(file: Path) -> dict:
    return json.loads(subprocess.check_output([os.environ["MINERS_PYTHON"], HERE / "pm4py_peer.py", "markings", file]))


def counts_case(folder: Path, row: dict[str, str], _: Path) -> str:
    result = statewalk("check", folder / f"{row['net']}.pnml")[1]
    ours = result["states"], result["edges"], result["most_tokens"], not result["results"][0]["holds"]
    theirs = (*(int(row[f"mcc_{key}"]) for key in ("states", "edges", "max_tokens_in_place")), row["mcc_deadlock"] == "TRUE")
    expect(ours == theirs, f"{ours}, and not {theirs}")
    return f"{result['states']} markings"


def tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def formula(element: ElementTree.Element) -> str:
    """From the Model Checking Contest's XML."""
    if tag(element) == "is-fireable":
        return f"fireable({', '.join(json.dumps(transition.text) for transition in element)})"
    parts = [formula(child) for child in element]
    match tag(element):
        case "negation":
            return f"!({parts[0]})"
        case "conjunction" | "disjunction":
            return (" & " if tag(element) == "conjunction" else " | ").join(f"({part})" for part in parts)
        case "until":
            return f" [({parts[0]}) U ({parts[1]})]"
        case "globally" | "finally" | "next":
            return f"{WORDS[tag(element)]} ({parts[0]})"
        case other:
            return WORDS.get(other, "") + parts[0]


def formulas_case(folder: Path, net: str, _: Path) -> str:
    rows = [row for row in table(folder / "ctl_expected.tsv") if row["net"] == net]
    written = {own.findtext("{*}id"): formula(own.find("{*}formula"))
               for own in ElementTree.parse(folder / f"{net}.CTLFireability.xml").getroot()}
    results = statewalk("check", folder / f"{net}.pnml", *(f"--formula={written[row['property_id']]}" for row in rows))[1]
    wrong = [row["property_id"] for row, result in zip(rows, results["results"], strict=True)
             if result["holds"] != (row["mcc_consensus"] == "TRUE")]
    expect(not wrong, f"wrong: {wrong}")
    return f"{len(rows)} verdicts"


def written_case(model: Path | None, scratch: Path) -> str:
    if not model:
        statewalk("demo", "--out", model := scratch / "run", "--no-shrink")
    statewalk("export", model, "--format", "pnml", "--out", scratch / "own.pnml")
    ours, theirs = statewalk("check", scratch / "own.pnml")[1]["states"], pm4py(scratch / "own.pnml")["markings"]
    expect(ours == theirs, f"{ours} markings, and {theirs} for pm4py")
    return f"{ours} markings"


def expected(folder: Path) -> int:
    with_formulas = dict.fromkeys(row["net"] for row in table(folder / "ctl_expected.tsv"))
    written = [None, EXAMPLES[0].with_name("panel.fill"), folder / "DrinkVendingMachine-PT-02.pnml"]
    return score([
        *((row["net"], partial(counts_case, folder, row)) for row in table(folder / "expected.tsv")),
        *((f"CTL on {net}", partial(formulas_case, folder, net)) for net in with_formulas),
        *((f"pm4py reads {model.name if model else 'a run'}", partial(written_case, model)) for model in written),
    ])


def philosophers_case(file: Path, _: Path) -> str:
    ours, theirs = median_time(partial(statewalk, "check", file)), pm4py(file)["seconds"]
    figures = f"{ours:.2f} s, pm4py {theirs:.1f} s, {theirs / ours:.0f} times"
    expect(theirs >= LEAST_RATIO * ours, figures)
    return figures


def kanban_case(file: Path, _: Path) -> str:
    seconds, megabytes = cost("check", file, "--formula", "AG !deadlock", "--formula", "AG EF home")
    expect(megabytes < MOST_MEGABYTES, f"{megabytes:.0f} MB")
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


def example_case(file: Path, solver: str, _: Path) -> str:
    seconds = median_time(partial(statewalk, "verify", file, "--solver", solver))
    expect(seconds < MOST_SECONDS, f"{seconds:.2f} s")
    return f"{seconds:.2f} s"


def speed(folder: Path) -> int:
    return score([
        ("Philosophers-10", partial(philosophers_case, folder / "Philosophers-PT-000010.pnml")),
        ("Kanban-5", partial(kanban_case, folder / "Kanban-PT-00005.pnml")),
        *((f"{file.stem} by {solver}", partial(example_case, file, solver)) for solver in ("z3", "cvc5") for file in EXAMPLES),
    ])


def main() -> int:
    checks = {"expected": expected, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--folder", type=Path, required=True, help="the nets of the Model Checking Contest")
    args = parser.parse_args()
    return checks[args.check](args.folder)


if __name__ == "__main__":
    sys.exit(main())
