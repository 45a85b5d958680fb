import featcoref


@featcoref.pair_feature
def same_initial(document, antecedent, anaphor):
    return document.words[antecedent.head][0] == document.words[anaphor.head][0]
