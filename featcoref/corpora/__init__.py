"""Named corpora: getting, checking, building and finding them."""
