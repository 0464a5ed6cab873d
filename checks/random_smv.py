"""Random SMV programs that use constraints, inputs, arrays, dotted definitions and processes."""
import random

FLAGS = ("a", "b[0]", "b[1]", "one.on", "two.on")
LEVELS = ("n", "one.level", "two.level")


def condition(rng: random.Random, flags: tuple[str, ...], levels: tuple[str, ...], depth: int = 2) -> str:
    if depth == 0 or rng.random() < 0.25:
        compared = f"{rng.choice(levels)} {rng.choice(['=', '!=', '<', '>='])} {rng.choice([*levels, 0, 1, 2])}"
        return rng.choice([rng.choice(flags), f"!{rng.choice(flags)}", compared])
    left, right = (condition(rng, flags, levels, depth - 1) for _ in range(2))
    return f"(({left}) {rng.choice(['&', '|', '|', '->', '<->'])} ({right}))"


def cell(rng: random.Random) -> str:
    """A module that writes the variable which it is given, if it is a process."""
    flags, levels = ("on", "shared", "token"), ("level",)
    return (f"MODULE cell(shared)\nVAR on: boolean; level: 0..2;\nASSIGN init(level) := {rng.choice(['0', '{0, 1}'])};\n"
            f"next(level) := case {condition(rng, flags, levels)}: (level + 1) mod 3; TRUE: {{level, 0}}; esac;\n"
            f"next(on) := {condition(rng, flags, levels)};\n")


def random_program(rng: random.Random) -> str:
    """Its `main` defines p, q, r and state, for formulas to speak of."""
    def now(*more: str) -> str:
        return condition(rng, (*FLAGS, *more), LEVELS)

    def sometimes(share: float, line: str) -> str:
        return line + "\n" if rng.random() < share else ""

    process = rng.choice(["", "process "])
    step = condition(rng, (*FLAGS, "next(a)", "next(b[0])", "next(b[1])", "key"), (*LEVELS, "next(n)"))
    text = cell(rng)
    if process:
        text += sometimes(0.7, "next(shared) := !shared;") + sometimes(0.6, "FAIRNESS running")
    text += (f"MODULE main\nIVAR key: boolean;\nVAR a: boolean; b: array 0..1 of boolean; n: 0..2;\n"
             f"one: {process}cell(a); two: {process}cell({rng.choice(['a', 'b[1]'])});\n")
    text += sometimes(0.3, "FROZENVAR mode: boolean;\nINVAR mode -> n < 2")
    text += f"DEFINE one.token := two.on; two.token := {rng.choice(['one.on', 'b[n mod 2]', 'TRUE'])}; state := n + 1;\n"
    text += "".join(f"{atom} := {now()};\n" for atom in "pqr")
    text += f"INIT {now()} | n = 0\nTRANS {step} | {rng.choice(['next(n) = n', 'key', 'a'])}\n"
    text += sometimes(0.5, f"INVAR {now()} | n = 0")
    text += sometimes(0.6, f"ASSIGN next(n) := case {now('key')}: (n + 1) mod 3; TRUE: n; esac;")
    text += sometimes(0.6, f"ASSIGN next(b[0]) := {now('key')};")
    return text + sometimes(0.3, f"FAIRNESS {now()}")
