"""``python -m featcoref``."""

from featcoref.cli import main

main(prog_name="featcoref")
