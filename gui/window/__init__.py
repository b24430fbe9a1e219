"""The main window, with its menus, status bar, welcome page and manual."""
