"""``python -m mirate`` is the command."""

import sys

from ._command import main

if __name__ == "__main__":
    sys.exit(main())
