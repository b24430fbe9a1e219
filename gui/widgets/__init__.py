"""Reusable widgets. They import nothing from the tabs or the main window.

`labels` (plain text), `layouts` (uniform spacing) and `dialogs` (non-blocking) are the base for the other
modules, and for the packages `tables` and `schemes`.
"""
