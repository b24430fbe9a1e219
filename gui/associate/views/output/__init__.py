"""The Output view: the report, the run log and the per-cycle charts."""
