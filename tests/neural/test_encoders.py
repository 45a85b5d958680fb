"""Encoders of several architectures: loading them, and tuning only their top layers."""

import json
from pathlib import Path

import pytest
from builders import QUICK

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

import transformers
from safetensors.torch import load_file

import featcoref
from featcoref import FeatcorefError
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.training.checkpoints import Progress

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
ARCHITECTURES = {
    "bert": {"intermediate_size": 32},
    "roberta": {"intermediate_size": 32, "pad_token_id": 0},
    "t5": {"d_kv": 8, "d_ff": 32, "num_decoder_layers": 1},
    "bart": {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32, "decoder_layers": 1},
    "albert": {"intermediate_size": 32, "embedding_size": 8},
}


@pytest.fixture
def encoder_of(tiny, tmp_path):
    """Makes the folder of an untrained encoder."""

    def make(kind):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["encoder"])
        config = transformers.AutoConfig.for_model(kind, **ARCHITECTURES[kind])
        for name, size in (SIZES | {"vocab_size": len(tokenizer)}).items():
            setattr(config, name, size)
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(tmp_path / kind)
        tokenizer.save_pretrained(tmp_path / kind)
        return str(tmp_path / kind)

    return make


@pytest.mark.parametrize("kind", ["bert", "roberta", "t5", "bart"])
@pytest.mark.parametrize("layers", [1, 3, 9])
def test_the_cached_half_and_the_tuned_half_make_the_whole(kind, layers, encoder_of, training):
    run = training(encoder=encoder_of(kind), depth=1, tuned_layers=layers, window=40, overlap=False)
    encoder, prepared = run.passages.encoder, run.prepared[0].inputs
    excerpt = prepared.segments[1][0], prepared.segments[3][1]
    whole = encoder(encoder.batches(prepared.pieces, prepared.windows, *excerpt, True))
    halves = encoder(run.passages.source(prepared, *excerpt))
    torch.testing.assert_close(halves, whole, atol=2e-3, rtol=2e-3)
    run.step(0)
    learnt = [name for name, weight in encoder.named_parameters() if weight.requires_grad]
    numbers = {next(part for part in name.split(".") if part.isdigit()) for name in learnt}
    assert numbers == set("0123"[-layers:])


def test_an_encoder_whose_layers_cannot_be_parted_is_named(encoder_of, training):
    with pytest.raises(FeatcorefError, match="fine_tune=true"):
        training(encoder=encoder_of("albert"), tuned_layers=1)


@pytest.mark.parametrize("kind", ["t5", "bart"])
@pytest.mark.parametrize("how", [{}, {"fine_tune": True}, {"preset": "tuned"}], ids=str)
def test_half_an_encoder_decoder_trains_and_reloads(
    kind, how, encoder_of, tiny, annotated, tmp_path
):
    settings = tiny | how | {"encoder": encoder_of(kind), "epochs": 1, "tuned_epochs": 1}
    model = featcoref.train(annotated[:2], system="span", settings=settings | {"threshold": 0.001})
    model.save(tmp_path / "model")
    document = annotated[0].document
    assert model.resolve(document).links
    assert featcoref.load(tmp_path / "model").resolve(document) == model.resolve(document)


def test_t5_reads_running_text(downloaded):
    tokenizer = transformers.AutoTokenizer.from_pretrained(downloaded("google/flan-t5-small"))
    words = ["Odile", "'s", "ferry", "(", "the", "old", "one", ")", "sank", ",", "sadly", "."]
    pieces = Splitter(tokenizer.backend_tokenizer.to_str(), 2, 512, running_text=True).pieces(
        words, None
    )
    expected = tokenizer("Odile's ferry (the old one) sank, sadly.", add_special_tokens=False)
    assert pieces.ids[pieces.starts[0] :].tolist() == expected.input_ids
    spans = zip(pieces.starts, pieces.ends, strict=True)
    assert [tokenizer.decode(pieces.ids[start:end]).strip() for start, end in spans] == words


def test_a_tuned_model_holds_only_what_was_trained(run, annotated, downloaded, in_a_new_process):
    featcoref.write(annotated[:2], "few.conll")
    settings = QUICK | {"encoder": downloaded(MINILM), "preset": "tuned", "depth": 0.5}
    settings |= {"tuned_layers": 1, "epochs": 15, "tuned_epochs": 3}
    arguments = [f"--set={key}={value}" for key, value in settings.items()]
    arguments += ["--train", "few.conll", "--dev", "few.conll", "--system", "span", "--json"]
    arguments += ["--allow-overlap"]
    trained = run("train", *arguments, "--out", "model").stdout
    assert json.loads(trained)["conll"] > 50
    stored = [name for name in load_file("model/weights.safetensors") if "encoder" in name]
    assert stored
    assert all(".layer.2." in name for name in stored)
    assert sorted(path.name for path in Path().glob("model*")) == ["model"]
    assert not Path("model/encoder").exists()
    in_a_new_process("featcoref", "resolve", "few.conll", "--model", "model", "-o", "out.conll")
    scored = json.loads(run("score", "few.conll", "out.conll", "--json").stdout)
    assert scored.items() < json.loads(trained).items()


def test_tuning_starts_from_the_frozen_run_however_that_was_had(
    tiny, annotated, tmp_path, monkeypatch
):
    settings = tiny | {"epochs": 2, "tuned_epochs": 2, "checkpoint_every": 4}

    def weights(home, **changes):
        monkeypatch.setenv("FEATCOREF_HOME", str(tmp_path / home))
        model = featcoref.train(
            annotated,
            system="gat",
            settings=settings | changes,
            checkpoints=tmp_path / home / str(changes),
        )
        return model._resolver.model.trained_state()

    frozen = weights("warm")
    idle = weights("warm", preset="tuned", tuned_rate=0, encoder_rate=0)
    torch.testing.assert_close({name: idle[name] for name in frozen}, frozen, atol=0, rtol=0)
    expected, save = weights("warm", preset="tuned"), Progress.save

    def killed(progress, folder):
        save(progress, folder)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "save", killed)
        for _ in range(4):  # twice in each stage
            with pytest.raises(KeyboardInterrupt):
                weights("cold", preset="tuned")
    torch.testing.assert_close(weights("cold", preset="tuned"), expected, atol=0, rtol=0)


def test_a_cased_vocabulary_is_never_lower_cased(encoder_of):
    folder = Path(encoder_of("bert"))
    vocabulary = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    for path in folder.glob("tokenizer*"):  # SpanBERT has only a vocab.txt
        path.unlink()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), "utf-8")

    def distinct(keep_case):
        pieces = Encoder(str(folder), 1, Settings(keep_case=keep_case)).splitter.pieces
        return pieces(["The"], None).ids.tolist() != pieces(["the"], None).ids.tolist()

    assert distinct(keep_case=True)
    assert not distinct(keep_case=False)  # as models of the first release were trained


def test_weights_stored_transposed_can_be_checkpointed(encoder_of, tiny, annotated, tmp_path):
    folder = Path(encoder_of("bert"))
    weights = load_file(folder / "model.safetensors")
    strided = {k: v.T.contiguous().T if v.dim() == 2 else v.clone() for k, v in weights.items()}
    torch.save(strided, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    settings = tiny | {"encoder": str(folder), "fine_tune": True, "epochs": 1}
    featcoref.train(annotated, system="span", settings=settings, checkpoints=tmp_path / "run")
    assert (tmp_path / "run" / "checkpoint.safetensors").exists()


def test_no_kernel_is_ever_asked_of_the_hub(tiny, monkeypatch):
    asked, load = [], transformers.AutoModel.from_pretrained
    monkeypatch.setattr(
        transformers.AutoModel,
        "from_pretrained",
        lambda *source, **options: asked.append(options) or load(*source, **options),
    )
    Encoder(tiny["encoder"], 1, Settings())
    assert [(one["use_kernels"], one["trust_remote_code"]) for one in asked] == [(False, False)]
