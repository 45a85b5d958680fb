"""xrenner, as a tool to compare with: `pip install --no-deps xrenner six xmltodict`."""

from collections.abc import Callable

from featcoref import Document


def xrenner_resolver() -> Callable[[str], str]:
    from xrenner import Xrenner

    resolver = Xrenner(no_seq=True, rule_based=True)
    resolver.lex.filters["force_single_type_chains"] = False  # it crashes otherwise
    return lambda columns: resolver.analyze(columns, "conll")


def ten_columns(document: Document) -> str:
    """The dependencies and the speakers, as xrenner reads them."""
    arcs, lines = document.dependencies, []
    for start, end in document.sentences():
        if document.speakers and document.speakers[start]:
            lines.append(f"# speaker = {document.speakers[start]}")
        for i in range(start, end):
            head, tag = max(arcs.governors[i] - start + 1, 0), document.tags[i]
            row = i - start + 1, document.words[i], document.lemmas[i] or "_", tag, tag, "_", head
            lines.append("\t".join(map(str, (*row, arcs.relations[i], "_", "_"))))
        lines.append("")
    return "\n".join(lines) + "\n"
