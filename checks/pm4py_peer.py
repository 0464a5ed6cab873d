"""pm4py as a peer and a judge. It prints JSON.

usage: pm4py_peer.py traces LOG.xes
"""
import json
import sys
from contextlib import redirect_stdout


def traces(file: str) -> list[list[str]]:
    log = pm4py.read_xes(file, return_legacy_log_object=True, show_progress_bar=False)
    return [[event["concept:name"] for event in trace] for trace in log]


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        import pm4py  # it greets on standard output
        answer = {"traces": traces}[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(answer))
