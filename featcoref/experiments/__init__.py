"""From an experiment file to runs, result files, tables and plots."""
