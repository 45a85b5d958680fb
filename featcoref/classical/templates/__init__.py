"""Feature templates: conjunctions of atoms, their files, and their hashing."""
