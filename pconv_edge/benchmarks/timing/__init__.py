"""The one timing loop (`turns`), what it records (`samples`), and the statistics of that."""
