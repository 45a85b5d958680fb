"""Training and running a model, whichever its system."""
