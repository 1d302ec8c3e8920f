"""Reports measure nothing: every number in them comes from a results file."""
