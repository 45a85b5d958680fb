"""The classical systems. All of them share one path from documents to features."""
