"""Filling in the layers that a document lacks."""
