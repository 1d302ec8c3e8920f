"""Remove what a model does not need on the user's frames, and distil the rest. See docs/slimming.md."""
