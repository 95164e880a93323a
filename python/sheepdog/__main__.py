"""The `sheepdog` command."""

import signal
import sys

from . import _native
from ._dog import require_learning


def main() -> int:
    require_learning()
    # Python's own handler would keep Ctrl-C from reaching the command.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["sheepdog", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
