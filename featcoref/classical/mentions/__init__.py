"""Candidate mentions, and the pairs of them that a resolver considers."""
