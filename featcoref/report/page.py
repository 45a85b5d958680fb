"""One self-contained web page, written a document at a time."""

from functools import cache
from typing import TYPE_CHECKING, Any

from featcoref.pipeline.result import Result
from featcoref.pipeline.views import Account, Option
from featcoref.report.marking import pieces

if TYPE_CHECKING:
    import jinja2

_REASONS = 4
_DOCUMENTS = "<!-- documents -->"


@cache
def template(name: str) -> "jinja2.Template":
    """A page of this package, in which every value is escaped."""
    import jinja2

    loader = jinja2.PackageLoader("featcoref.report", "pages")
    return jinja2.Environment(loader=loader, autoescape=True).get_template(name)


def frame() -> list[str]:
    """What comes before the documents, and what after."""
    return template("frame.html").render().split(_DOCUMENTS)


def _facts(account: Account) -> dict[str, Any]:
    def rounded(reasons: Any) -> list[list[Any]]:
        return [[reason.feature, reason.value, round(reason.weight, 2)] for reason in reasons]

    def rival(one: Option) -> list[Any]:
        entity = one.entity.text if one.entity and one.entity != one.phrase else ""
        return [one.phrase.text, entity, one.summary, round(one.probability, 3)]

    options = account.options
    return {
        "text": account.phrase.text,
        "confidence": account.phrase.confidence,
        "options": list(map(rival, options)),
        "alone": round(account.alone, 3),
        "whyAlone": account.why_alone,
        "reasons": rounded(options[0].reasons[:_REASONS] if options else ()),
        "deciding": rounded(account.deciding[:_REASONS] if len(options) > 1 else ()),
    }


def section(result: Result) -> str:
    """One document, with the reasons for each of its mentions, and each pronoun left out."""
    mentions = [mention for cluster in result.resolution.clusters for mention in cluster]
    mentions += (lone := sorted(set(result.pronouns) - set(mentions)))
    return template("document.html").render(
        id=result.id,
        pieces=pieces(result, lone, result.quotations),
        numbers={mention: number for number, mention in enumerate(mentions)},
        entities=sorted(result.entities, key=lambda entity: -len(entity.mentions)),
        facts=list(map(_facts, result.each_account(mentions))),
    )


def failure(name: str | int, message: str) -> str:
    """A document that could not be resolved."""
    return template("document.html").render(id=name, error=message)
