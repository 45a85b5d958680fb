"""The linear mention ranker, and its decoder."""
