"""Boosted trees that correct the linear ranker."""
