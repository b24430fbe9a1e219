"""Opening and saving data."""
