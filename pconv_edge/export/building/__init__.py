"""What export's workers do: build the reference or one artifact, verify it, and publish it."""
