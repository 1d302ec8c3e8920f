"""Detect in a large frame at its own scale, in overlapping tiles of the input size."""
