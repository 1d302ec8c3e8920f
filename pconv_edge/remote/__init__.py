"""Take a measurement to a board: over SSH (`host`), or as an archive (`bundle`)."""
