"""What someone gets who chooses nothing: the model, and its reading of messy text."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from featcoref import FeatcorefError

STORY = "Odile repaired the gate. She was pleased with it."
CHAINS = [["Odile", "She"], ["the gate", "it"]]


def texts(result):
    return [[phrase.text for phrase in chain] for chain in result.clusters]


def records(result):
    return list(map(json.loads, result.stdout.splitlines()))


def test_it_needs_no_extra():
    absent = "spacy torch transformers pyarrow matplotlib distributed".split()
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); import featcoref; "
    program += f"print(featcoref.load()({STORY!r}))"
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == f"Result({CHAINS})\n"
    )


def test_the_shortest_text_has_room_for_its_mentions(default_model):
    assert texts(default_model("Bram waved. He left.")) == [["Bram", "He"]]


def test_a_text_that_is_mostly_mentions_keeps_its_name(default_model):
    chores = " She checks the wheel. She counts her sacks. She pays her men."
    result = default_model("Miriam Tolliver runs the mill." + chores * 3)
    assert (result.entities[0].name, len(result.entities[0].mentions)) == ("Miriam Tolliver", 16)


def test_its_rivals_are_described_and_weights_are_pointed_to(run):
    result = run("explain", "--text", "Nora thanked Paul because he had helped.")
    assert "same gender and number; in the same sentence" in result.stdout
    assert "different gender" in result.stdout
    assert "--model en" in result.stderr


@pytest.mark.parametrize("name", ["default_model", "shipped"])
def test_one_model_serves_several_threads(name, request, sample_dev):
    model, given = request.getfixturevalue(name), [" ".join(e.document.words) for e in sample_dev]

    def answer(text):
        result = model(text)
        return result.to_dict(rewrite=True), result.explain(result.clusters[0][-1])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answer, given * 3)) == list(map(answer, given)) * 3


def test_a_whole_table_is_refused_by_name(default_model):
    with pytest.raises(FeatcorefError, match="not a whole Table; give its column"):
        default_model.pipe(pa.table({"text": [STORY]}))


FOREIGN = [
    "Lucía llegó tarde. Yo he hablado con su padre y él dice que he perdido el tren.",
    "Der Lehrer kam nach Hause, weil er müde war und sie nicht mit ihm sprach.",
    "Elle était fatiguée, mais son frère ne voulait pas rentrer à la maison.",
    "Jonas no vino a clase. No he visto a Jonas desde ayer, y no me ha llamado.",
    "Анна пришла домой поздно. Она очень устала.",
]
ODD = [
    "lol omg ur gonna luv dis movie so gud brb",
    "Mies van der Rohe, Oscar de la Renta, Leonardo da Vinci, Charles de Gaulle",
    'He muttered "je ne sais pas ce que la vie est" and left.',
    "flour sugar butter eggs vanilla cinnamon raisins walnuts yeast cream honey " * 9,
    "ERR 0x1F usb_init failed; retry=3; dev=/dev/sda1",
    "Hola!",
    "Ordered pico de gallo, chili con carne, tacos al pastor. Delicious!",
    "La Paz. El Paso. Los Angeles. Las Vegas.",
    "It has a certain je ne sais quoi, c'est la vie.",
    'Marie whispered, "Je ne sais pas ce que vous dites."',
    "pt c/o sob, hx htn dm, po qd, od, na low, se none",
]


def test_another_language_fails_its_document_and_odd_english_never_does(run, default_model):
    errors = [result.error for result in default_model.pipe(FOREIGN + ODD, on_error="skip")]
    assert [bool(error) for error in errors] == [True] * len(FOREIGN) + [False] * len(ODD)
    Path("a.txt").write_text(FOREIGN[0], "utf-8")
    assert "seems to be Spanish" in run("resolve", "a.txt", status=1).stderr
    run("resolve", "a.txt", "--any-language")


@pytest.mark.parametrize(
    "text",
    [
        f"One.\n\n~~~\n\n{STORY}\n\n~~~\n\nTwo.",
        f"Part\n~~~~\n{STORY}\n\nMore\n~~~~\nTwo.",
        f"```\nx = 1\n```\n\n```\n{STORY}",
        f"<!-- note --> {STORY}",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_prose_is_never_taken_for_code(text, name, run):
    Path(name).write_text(text)
    (record,) = records(run("resolve", name))
    assert ["Odile", "She"] in [[one["text"] for one in chain] for chain in record["clusters"]]


def test_only_the_text_of_html_is_read(default_model):
    page = "<html><script>if (it<2) he()</script><p><b>Zo&euml;</b> O&rsquo;Hara rowed.<img "
    page += 'alt="She and her boat"> She won.</p><p>Fine</p>'
    result = default_model(page)
    assert result.document.words == ("Zoë", "O'Hara", "rowed", ".", "She", "won", ".", "Fine")
    assert result.rewriting(min_confidence=0).text == page.replace(
        "> She", "> Zo&euml; O&rsquo;Hara"
    )


def test_a_name_that_a_line_end_divides_is_inserted_whole(default_model):
    result = default_model("We met Bartholo-\nmew Finch-\nHatton today. He was well-\nread.")
    assert "today. Bartholomew Finch-Hatton was" in result.rewriting(min_confidence=0).text
    assert result.document.words[-4:] == ("well", "-", "read", ".")


@pytest.mark.parametrize(
    "text",
    [
        {
            "turns": [
                {"name": "Ana", "text": "I lost my key."},
                {"name": "Ben", "text": "I lost my hat."},
            ]
        },
        "I found my key.\n\nOn Monday, Ben wrote:\n> I lost my hat and\n> I am cold.",
    ],
)
def test_two_writers_are_never_one_i(text, default_model):
    result = default_model(text)
    speakers = result.document.speakers
    pronouns = {*result.find("I"), *result.find("my")}
    voices = [{speakers[m.start] for m in pronouns & set(c)} for c in result.resolution.clusters]
    assert [len(voice) for voice in voices] == [1, 1]
    assert ">" not in result.document.words


def test_quotes_in_a_tsv_lose_no_row(run):
    cells = ['"Go away, he said.', "Fine.", 'It is 9"', '"No," she said, "never."', "End."]
    rows = "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    Path("a.tsv").write_text(f'id\ttext\n{rows}5\t"Two\n\t""lines"""\n')
    found = records(run("resolve", "a.tsv", "--keep-field", "text"))
    assert [record["fields"]["text"] for record in found] == [*cells, 'Two\n\t"lines"']


def test_a_bad_row_of_a_csv_spoils_no_other(run):
    Path("a.csv").write_bytes(b'id,text\n1,"No," he said\n2,caf\xe9\n3,Fine.\n')
    found = records(run("resolve", "a.csv", status=1))
    assert ["error" in record for record in found] == [True, True, False]


def test_a_json_array_may_hold_any_number(run):
    items = [{"id": 2**64, "text": " " * 70_000}, {"id": 2, "text": "Hi.", "x": float("nan")}]
    Path("a.json").write_text(json.dumps(items))
    assert [record["id"] for record in records(run("resolve", "a.json"))] == [2**64, 2]


def test_parquet_may_hold_any_time(run):
    times = {"exact": pa.array([1], pa.timestamp("ns")), "last": pa.array([3_000_000], pa.date32())}
    parquet.write_table(pa.table({"text": ["Hi."], **times}), "a.parquet")
    (record,) = records(run("resolve", "a.parquet", "--keep-field=exact", "--keep-field=last"))
    assert record["fields"] == {"exact": "1970-01-01 00:00:00.000000001", "last": "10183-09-21"}
