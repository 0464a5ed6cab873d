"""nusmv.py FILE: NuSMV's verdicts on an SMV file, and then a line with the seconds that checking alone took.

It runs in the Python 3.6 that has PyNuSMV, and needs a stack with no limit.
"""
import sys
import time

from pynusmv.init import init_nusmv
from pynusmv_lower_interface.nusmv.cmd import cmd


def run(command: str) -> None:
    if cmd.Cmd_SecureCommandExecute(command):
        sys.exit(f"NuSMV fails at: {command}")


def main() -> None:
    init_nusmv()
    for command in ("unset counter_examples", f"read_model -i {sys.argv[1]}", "go"):
        run(command)
    began = time.perf_counter()
    run("check_ctlspec")
    seconds = time.perf_counter() - began
    # NuSMV checks the formulas with the fewest variables first, and this lists them in the order of the file.
    run("show_property -c")
    print(f"\nseconds {seconds}", flush=True)


if __name__ == "__main__":
    main()
