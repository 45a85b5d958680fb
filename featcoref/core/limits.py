"""The largest inputs that are read. Each is far above real use, and is checked before the work."""

CHARACTERS = 5_000_000  # of a raw text
TOKENS = 1_000_000  # of a document in a corpus file
SENTENCE = 20_000  # tokens
DEPTH = 2_000  # of a tree of either kind
CHAIN = 100_000  # mentions
# What is held in memory before it is understood: a document's lines, or a whole settings file.
HELD_LINES = 3_000_000
HELD_CHARACTERS = 120_000_000
LINE = 40_000_000  # characters
# A gzip file of any size streams, so its limit is a ratio. Real corpora expand up to 30-fold.
EXPANSION, ALWAYS_EXPANDED = 300, 8_000_000


def over(what: str, limit: int, unit: str, fix: str) -> str:
    """The message for something that is past a limit."""
    return f"{what} is over the limit of {limit:,} {unit}; {fix}"
