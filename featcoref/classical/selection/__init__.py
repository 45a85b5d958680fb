"""Choosing feature templates by greedy search."""
