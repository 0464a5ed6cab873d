#!/usr/bin/python3
"""walk.py ROUNDS PROGRAM: the median milliseconds that pyatspi takes for its tree, and for what is showing."""
import statistics
import subprocess
import sys
import time

import pyatspi


def walk(node: pyatspi.Accessible, prunes: bool) -> list[tuple]:
    states = node.getState()
    if prunes and not states.contains(pyatspi.STATE_SHOWING):
        return []
    place = node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    own = (node.getRole(), node.name, states, place)
    return [own, *(each for child in node for each in walk(child, prunes))]


def milliseconds(window: pyatspi.Accessible, prunes: bool) -> float:
    began = time.perf_counter()
    walk(window, prunes)
    return (time.perf_counter() - began) * 1000


def main() -> None:
    program = subprocess.Popen(sys.argv[2:])
    try:
        time.sleep(3)
        window = pyatspi.Registry.getDesktop(0)[0][0]
        for prunes in (False, True):
            print(statistics.median(milliseconds(window, prunes) for _ in range(int(sys.argv[1]))))
    finally:
        program.kill()


if __name__ == "__main__":
    main()
