"""The output formats that show a result by its text."""

import json
from dataclasses import asdict, dataclass, field

from featcoref.core.editing import RewriteOptions
from featcoref.formats.writer import Writer, Written
from featcoref.pipeline.result import Result
from featcoref.report import colours, page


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


WRITERS = {
    writer.name: writer for writer in (JsonWriter(), TextWriter(), HtmlWriter(), ChainsWriter())
}
