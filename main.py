"""Opens the AssocLab window, or runs one of its commands."""

import sys

from assoclab.gui.app.launcher import main

if __name__ == "__main__":
    sys.exit(main())
