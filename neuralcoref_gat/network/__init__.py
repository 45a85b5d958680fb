"""Stage 3: graph attention, span scores and antecedent scores. Start at ``model``."""
