"""What the three systems share in learning: gold labels, linear models and thresholds."""
