"""pm4py as a peer and a judge. It prints JSON.

usage: pm4py_peer.py traces LOG.xes | markings NET.pnml
"""
import json
import sys
import time
from contextlib import redirect_stdout


def traces(file: str) -> list[list[str]]:
    log = pm4py.read_xes(file, return_legacy_log_object=True, show_progress_bar=False)
    return [[event["concept:name"] for event in trace] for trace in log]


def markings(file: str) -> dict[str, float]:
    """A plain search with pm4py's firing rule, since its own graph takes over eight minutes for 59,049 markings.

    The seconds leave out starting and reading.
    """
    net, initial, _ = pm4py.read_pnml(file, auto_guess_final_marking=True)
    began = time.monotonic()
    reached, unseen = {frozenset(initial.items())}, [initial]
    while unseen:
        marking = unseen.pop()
        for transition in semantics.enabled_transitions(net, marking):
            after = semantics.weak_execute(transition, marking)
            if (key := frozenset(after.items())) not in reached:
                reached.add(key)
                unseen.append(after)
    return {"markings": len(reached), "seconds": time.monotonic() - began}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        import pm4py  # it greets on standard output
        from pm4py.objects.petri_net import semantics
        answer = {"traces": traces, "markings": markings}[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(answer))
