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
    """The seconds leave out starting and reading."""
    net, initial, _ = pm4py.read_pnml(file, auto_guess_final_marking=True)
    began = time.monotonic()
    reached, _, _ = marking_flow_petri(net, initial)
    return {"markings": len(reached), "seconds": time.monotonic() - began}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        import pm4py  # it greets on standard output
        from pm4py.objects.petri_net.utils.reachability_graph import marking_flow_petri
        answer = {"traces": traces, "markings": markings}[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(answer))
