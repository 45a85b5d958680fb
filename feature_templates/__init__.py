"""The named template sets, one folder a language. This package holds only data."""
