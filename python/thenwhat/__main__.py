"""The `thenwhat` command."""

import signal
import sys

from thenwhat import _native


def main() -> None:
    # The command handles Ctrl-C itself, where it has a result worth keeping.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(sys.argv))


if __name__ == "__main__":
    main()
