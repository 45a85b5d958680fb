import json
from dataclasses import replace
from pathlib import Path

from builders import clusters, result_of

from featcoref import Resolution
from featcoref.report import colours

HOSTILE = "</script><script>document.title='owned'</script> =SUM(A1) 50% & $5_x"
TEXT = f"Mary Smith called her brother. He was late, so she left.\n\n{HOSTILE}"


def test_the_page_in_a_browser(run, browse):
    lines = [json.dumps({"id": HOSTILE, "text": TEXT}), json.dumps({"text": TEXT}), "<b>"]
    Path("in.jsonl").write_text("\n".join(lines))
    run("resolve", "in.jsonl", "--model", "en", "-o", "out.html", status=1)
    page = browse("out.html")
    assert page.locator(".text").first.text_content() == TEXT
    assert (page.locator("h2").first.text_content(), page.title()) == (
        HOSTILE,
        "Coreference chains",
    )
    assert "in.jsonl:3" in page.locator(".error").text_content()
    assert page.locator("mark mark").first.text_content() == "her"
    she = page.locator("mark", has_text="she").first
    she.hover()
    assert page.locator("mark.lit").all_text_contents() == ["Mary Smith", "her", "she"]
    she.click()
    assert page.locator("aside h3").text_content().startswith("she → ")
    assert "Confidence" in page.locator("aside").text_content()
    options = page.locator("aside > table").text_content()
    assert all(words in options for words in ("(Mary Smith)", "same gender", "no antecedent"))
    assert not page.locator("details table").first.is_visible()
    page.locator("summary").click()
    assert page.locator("details table").first.is_visible()
    page.locator("mark").first.press("Enter")
    assert "No phrase before it" in page.locator("aside").text_content()


def test_crossing_mentions_still_nest_and_the_text_cannot_steer_a_terminal(shipped, monkeypatch):
    found = shipped("a b c \x1b d")
    crossing = replace(Resolution((), ()), clusters=clusters([(0, 2), (3, 4)], [(1, 3)]))
    result = result_of(found.raw, found.document, crossing)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[38;5;" in colours.chains(result)
    monkeypatch.setenv("NO_COLOR", "1")
    assert colours.chains(result) == "# 0\n[a [b]2]1[ c]2 \ufffd [d]1\n\n"
