"""The stack of three in Figure 2 of Ali, Bogdanov and Walkinshaw. With an argument, it shows its size after a tab."""
import sys

stack = []
for line in sys.stdin:
    call, _, element = line.strip().rstrip(")").partition("(")
    answer = "ok"
    if call == "reset":
        stack.clear()
    elif len(stack) == (3 if call == "Push" else 0):
        answer = "!refused"
    elif call == "Push":
        stack.append(element)
    elif call == "Pop":
        stack.pop()
    else:
        answer = stack[-1] or "ok"
    print(answer, *([len(stack)] if sys.argv[1:] else []), sep="\t", flush=True)
