"""Java behaviour that WEKA's files and output depend on: number and date formats, and random numbers."""
