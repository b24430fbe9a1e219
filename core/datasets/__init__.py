"""The data sets that labs name, and downloads. Only `transfer.py` opens a network connection."""
