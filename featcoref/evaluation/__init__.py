"""Coreference metrics, as counts that add up over documents."""
