"""The `mempin` command: hands this process over to the program that lies beside the library."""

import os
import signal
import sys
from importlib import import_module


def main() -> None:
    program = os.path.join(next(iter(import_module("_mempin").__path__)), "mempin")
    if not os.path.exists(program):
        sys.exit("mempin: this package was built without the program; install it again with it")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
