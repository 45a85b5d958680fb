"""Resolving collections of any size: in order, in bounded memory, and resumably."""
