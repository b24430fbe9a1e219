"""The lab record in the window: its settings, its dialog and its charts."""
