"""A Printout as A4 pages: their layout, the PDF and the preview."""
