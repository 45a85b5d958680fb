"""Feature atoms. Each is a short function that gives a column over mentions or pairs."""

from featcoref.classical.features import (  # noqa: F401 (importing registers the atoms)
    agreement,
    dependency,
    lexical,
    morphology,
    names,
    phrase,
    position,
    roles,
    salience,
    speaker,
    strings,
)
