"""Inspects the XML of .xlsx and .ods sheets before python-calamine parses them.

The parser allocates the whole rectangle between the first and the last cell, and aborts the process if that
fails. It also cannot tell an empty cell from a formula that has no saved value. So `xlsx` and `ods` measure
each sheet first, and rewrite one that is mostly gaps. `geometry` has what they share.
"""
