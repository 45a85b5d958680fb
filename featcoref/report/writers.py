"""The output formats that show a result by its text."""

import json
from dataclasses import asdict, dataclass, field

from featcoref.core.editing import RewriteOptions
from featcoref.formats.writer import Writer, Written
from featcoref.pipeline.result import Result
from featcoref.report import colours, page
from featcoref.report.tables import csv_text


@dataclass(frozen=True)
class JsonWriter(Writer[Result]):
    """A line of chains as character offsets."""

    name, suffixes = "json", (".json",)
    rewrite: bool = False
    editing: RewriteOptions = field(default_factory=RewriteOptions)

    def document(self, item: Result, written: Written) -> str:
        return json.dumps(item.to_dict(self.rewrite and self.editing), ensure_ascii=False) + "\n"

    def failure(self, name: str | int, message: str) -> str:
        return json.dumps({"id": name, "error": message}) + "\n"


@dataclass(frozen=True)
class TextWriter(Writer[Result]):
    """The text, with its pronouns rewritten."""

    name, suffixes = "text", (".txt",)
    editing: RewriteOptions = field(default_factory=RewriteOptions)

    def document(self, item: Result, written: Written) -> str:
        text = item.rewriting(**asdict(self.editing)).text
        return text if text.endswith("\n") else text + "\n"


class CsvWriter(Writer[Result]):
    """A row for each mention of an entity."""

    name, suffixes = "csv", (".csv",)

    def opening(self) -> str:
        return "id,entity,name,type,known_id,turn,start,end,text,confidence\n"

    def document(self, item: Result, written: Written) -> str:
        return csv_text(
            (item.id, number, e.name, e.type, e.id, m.turn, m.start, m.end, m.text, confidence)
            for number, e in enumerate(item.entities)
            for m in e.mentions
            for confidence in [m.confidence and round(m.confidence, 3)]
        )


class HtmlWriter(Writer[Result]):
    """One page, with the reasons for every link."""

    name, suffixes = "html", (".html", ".htm")

    def opening(self) -> str:
        return page.frame()[0]

    def document(self, item: Result, written: Written) -> str:
        return page.section(item)

    def failure(self, name: str | int, message: str) -> str:
        return page.failure(name, message)

    def closing(self) -> str:
        return page.frame()[1]


class ChainsWriter(Writer[Result]):
    """The text with its mentions in brackets, for a terminal."""

    name = "chains"

    def document(self, item: Result, written: Written) -> str:
        return colours.chains(item)


_WRITERS = JsonWriter(), CsvWriter(), TextWriter(), HtmlWriter(), ChainsWriter()
WRITERS = {writer.name: writer for writer in _WRITERS}
