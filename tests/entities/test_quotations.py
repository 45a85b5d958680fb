import pytest


def quoted(result):
    return [result.text[one.start : one.end] for one in result.quotations]


def speakers(result):
    return [q.speaker is not None and result.entities[q.speaker].name for q in result.quotations]


@pytest.mark.parametrize(
    "marked",
    [
        'She said, <"Go home."> Then: <“Now!”>',
        "<‘It’s the boys’ turn to row the old boat home,’> he said. <'Take 'em,'> said Bo.",
        "The '90s were the girls' best years.",
        'He began: <"One.\n\n"Two.\n\n"Three."> All clapped.',
        '<"It never closes.>\n\nShe left.\n\n<"Stop,"> he said.',
        'A 5" nail, <"she said \'no\' twice,"> and a stray ” too.',
        '<" Spaced , "> he said , <" like a corpus . ">',
    ],
)
def test_quotations_are_found_with_their_marks(marked, default_model):
    expected = [part.partition(">")[0] for part in marked.split("<")[1:]]
    assert quoted(default_model(marked.replace("<", "").replace(">", ""))) == expected


def test_a_quotation_never_leaves_its_turn(default_model):
    turns = [{"speaker": "A", "text": 'Type "yes'}, {"speaker": "B", "text": 'Done". Thanks.'}]
    (only,) = default_model({"turns": turns}).quotations
    assert (only.turn, only.start, only.end) == (0, 5, 9)


def test_speakers_are_found_by_their_tags_and_by_their_turns(default_model):
    lines = ['"I found a map," said Nora.', '"Where is it?" asked Pavel.', '"I hid it in my coat."']
    result = default_model("\n\n".join([*lines, '"Show me."']))
    assert speakers(result) == ["Nora", "Pavel", "Nora", "Pavel"]
    said = {one.name: [mention.text for mention in one.mentions] for one in result.entities}
    assert (said["Nora"], said["Pavel"]) == (["I", "Nora", "I", "my"], ["Pavel", "me"])


def test_nobody_says_a_term(default_model):
    assert speakers(default_model('Nora wrote about the "gig economy" in May.')) == [False]
