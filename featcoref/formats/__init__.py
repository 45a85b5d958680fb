"""Reading and writing CoNLL-2012, CorefUD CoNLL-U and jsonlines."""
