"""Times WEKA 3.6.14, which has the associators that later releases dropped."""

import os
import re
import subprocess
from pathlib import Path

WEKA_JAR = Path(os.environ.get("ASSOCLAB_OLD_WEKA", "/usr/share/java/weka.jar"))
"""By default, that of Debian's package `weka`."""


def measure_old_weka(path: Path, scheme: str, timeout: float) -> tuple[float, str] | None:
    """Return the seconds that WEKA reports for `scheme` on `path` (no start-up or loading), and its text.

    `scheme` has no package name and no quotes. Return None if WEKA has not ended after `timeout` seconds.
    """
    command = ["java", "-cp", str(WEKA_JAR), *f"weka.associations.{scheme}".split(), "-t", str(path)]
    try:
        process = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=True)
    except subprocess.TimeoutExpired:
        return None
    if not (match := re.search(r"Elapsed time: ([\d.]+)s", process.stdout)):
        raise RuntimeError(f"WEKA failed on {path}: {process.stderr}")
    return float(match[1]), process.stdout
