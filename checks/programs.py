#!/usr/bin/env python3
"""A minute on each of several desktop programs. A finding must be one that is known to be the program's own."""
import argparse
import shutil
import sys
from functools import partial
from pathlib import Path

from check import HERE, expect, score, statewalk

KEPT = HERE.parent / "target/programs"
COMMANDS = {
    "mousepad": ["mousepad"],
    "featherpad": ["featherpad"],
    "galculator": ["galculator"],
    "gnome-calculator": ["gnome-calculator"],
    "swing": ["java", HERE / "programs/Rolodex.java"],
}
# Unless a comment says otherwise, each comes with accessibility turned off, or has no frame of an accessibility library
# in its stack.
OWN_FAULTS = (
    # gnome-calculator, at a change of the number format, and at words in a financial function's field.
    "history_view_set_serializer", "do_finc_expression",
    # GTK 3's font and file dialogs.
    "pango_font_description_get_size", "gtk_font_chooser_set_font_desc", "gtk_tree_view_get_selection",
    # galculator uses a colour button that it has freed, if the picker outlives the preferences. It may then crash.
    "gtk_widget_get_style_context", "gtk_widget_queue_draw",
    # Judged by their steps alone: a font picker outlives its button in that way, and a size of 2^21 overflows in GTK.
    "gtk_label_set_text", "pango_font_description_set_size",
)
# Steps a second.
LEAST_SPEED = {"mousepad": 8}


def program_case(name: str, args: argparse.Namespace, _: Path) -> str:
    shutil.rmtree(KEPT / name, ignore_errors=True)
    flags = ["--out", KEPT / name, "--time", "60s", "--seed", args.seed, "--no-shrink"]
    result = statewalk("explore", *flags, "--", *COMMANDS[name])[1]
    messages, speed = [each["message"] for each in result["findings"]], result["steps"] / result["seconds"]
    figures = (f"{result['steps']} steps ({speed:.1f} a second), {result['screens']} screens"
               + "".join(f"\n        {message}" for message in messages))
    expect(all(any(fault in message for fault in OWN_FAULTS) for message in messages), figures)
    expect(result["screens"] > 2 and speed >= (LEAST_SPEED.get(name, 1) if args.timed else 1), figures)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(COMMANDS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timed", action="store_true", help="a program must also reach its target speed")
    args = parser.parse_args()
    return score((name, partial(program_case, name, args)) for name in args.names)


if __name__ == "__main__":
    sys.exit(main())
