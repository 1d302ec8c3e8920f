"""The single layers that `sweep` times."""
