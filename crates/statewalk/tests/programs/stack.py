"""A stack of up to three elements that answers each call with its outcome and, after a tab, its size."""
import sys

size = 0
for line in sys.stdin:
    after = {"Push": size + 1, "Pop": size - 1, "Top": size or -1, "reset": 0}[line.strip()]
    fits = 0 <= after <= 3
    size = after if fits else size
    print("ok" if fits else "!refused", size, sep="\t", flush=True)
