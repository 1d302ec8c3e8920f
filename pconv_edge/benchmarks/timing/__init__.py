"""The one timing loop (`interleaved`), what it records (`samples`), and the statistics of that."""
