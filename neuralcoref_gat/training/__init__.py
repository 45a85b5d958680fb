"""Training a network: the loop, its schedule and its checkpoints."""
