"""The bundle's entry point. `--self-test` checks that no part of the program is missing from the bundle."""

import sys

lazy from self_test import run_self_test

from assoclab.gui.app.launcher import main

if __name__ == "__main__":
    if sys.argv[1:] == ["--self-test"]:
        sys.exit(run_self_test())
    sys.exit(main())
