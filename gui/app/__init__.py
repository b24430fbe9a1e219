"""The launcher, and the setup that applies to the whole process."""
