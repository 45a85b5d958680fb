"""Trees, heads and paths, and conversion between phrases and dependencies."""
