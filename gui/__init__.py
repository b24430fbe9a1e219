"""The desktop application. The `__init__` modules import nothing, so that the launcher loads no Qt.

Each layer imports only from those below it:
  app: the launcher, and process-wide setup
  window: the main window, with its menus, status bar and manual
  preprocess, associate: the two tabs
  files: opening, importing and saving data
  widgets: reusable widgets and dialogs
  workspace: the current data set and its undo history
  jobs: background threads
  settings, theme
"""
