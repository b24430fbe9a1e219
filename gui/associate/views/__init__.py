"""The views of a result, one package each. `tabs.py` lists them."""
