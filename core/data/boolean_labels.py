"""The labels that mean true or false, in lower case. Importers, exporters and analyses all use these sets."""

STRICT_TRUE_LABELS = frozenset({"1", "true", "t", "wahr", "vrai", "verdadero"})
STRICT_FALSE_LABELS = frozenset({"0", "false", "f", "falsch", "faux", "falso"})
"""How programs and spreadsheets write booleans. Only these make a file one-hot by inference, because a table
of yes and no is normally mined with both labels.
"""

TRUE_LABELS = STRICT_TRUE_LABELS | {"1.0", "yes", "y", "ja", "oui", "si", "sí", "present", "on", "+", "x"}
FALSE_LABELS = STRICT_FALSE_LABELS | {"0.0", "no", "n", "nein", "non", "absent", "off", "-"}
"""The strict labels, and those that people type."""
