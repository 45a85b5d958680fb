"""Learning and decoding: instances, learners, decoders and thresholds."""
