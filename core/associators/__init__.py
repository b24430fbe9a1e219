"""The associators: schemes that turn a Dataset into a Model. `base.py` says how to add one."""
