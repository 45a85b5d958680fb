"""Stage 1: from a document to subwords, windows and the graphs of its trees."""
