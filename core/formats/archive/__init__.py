"""The container of a project file, which docs/projects.md specifies. It stores typed values and no code.

The layer knows data sets only, so that `load` can read one. `core.project` adds the steps and the results.
"""
