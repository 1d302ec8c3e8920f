"""Is a candidate worse than its baseline? Timed side by side (`live`), or from results files (`stored`)."""
