"""`python -m assoclab.core.cli`: the commands, without the package that opens the window."""

import sys

from assoclab.core.cli import main

sys.exit(main(sys.argv[1:] or ["--help"]))
