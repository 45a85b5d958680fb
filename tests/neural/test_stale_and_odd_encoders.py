"""Nothing is reused once an input has changed, and an encoder works or is refused by name."""

import json
import shutil
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch", reason="needs the extra `neural`")

import transformers
from safetensors import SafetensorError
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import featcoref
from featcoref import FeatcorefError
from featcoref.core.system import Run
from neuralcoref_gat import devices
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.onnx import export
from neuralcoref_gat.settings import Settings

SMALL = {"vocab_size": 400, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
BERT = SMALL | {
    "hidden_size": 32,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}
ARCHITECTURES = {
    "ModernBertModel": BERT | {"local_attention": 8, "cls_token_id": 1, "sep_token_id": 2},
    "LongformerModel": BERT | {"attention_window": [8] * 4},
    "XLNetModel": SMALL | {"d_model": 32, "n_layer": 4, "n_head": 2, "d_inner": 32},
    "T5EncoderModel": SMALL
    | {"d_model": 32, "num_layers": 4, "num_heads": 2, "d_kv": 8, "d_ff": 32},
}
TEXT = "She said that the old ferry had sunk"


@pytest.fixture
def built(tmp_path):
    """Saves a tiny encoder, with a tokenizer whose pieces hold the spaces."""

    def build(architecture):
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        tokenizer.train_from_iterator([TEXT] * 3, trainers.BpeTrainer(initial_alphabet=alphabet))
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer])
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)
        network = getattr(transformers, architecture)
        network(network.config_class(**ARCHITECTURES[architecture])).save_pretrained(tmp_path)
        return str(tmp_path)

    return build


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_architecture_trains_on_the_pieces_of_running_text(architecture, built, shortest):
    settings = {"encoder": built(architecture), "epochs": 1, "window": 64}
    model = featcoref.train(shortest, system="span", settings=settings)
    model.resolve(shortest[0].document)
    splitter = model._resolver.passages.encoder.splitter
    pieces = map(splitter.tokenizer.id_to_token, splitter.pieces(TEXT.split()[1:], None).ids[-7:])
    assert list(pieces) == [f"Ġ{word}" for word in TEXT.split()[1:]]


def test_local_attention_is_exported_and_a_faulty_trace_is_refused(built, tmp_path, monkeypatch):
    pytest.importorskip("onnx", reason="needs the extra `export`")
    encoder = Encoder(built("ModernBertModel"), 1, Settings(window=64)).eval()
    export._export_encoder(encoder, tmp_path / "right.onnx")
    pieces = encoder.pieces
    monkeypatch.setattr(
        encoder, "pieces", lambda ids, owned: pieces(ids, owned) * (1 + (len(owned) > 9))
    )
    with pytest.raises(FeatcorefError, match="ONNX Runtime differs from PyTorch"):
        export._export_encoder(encoder, tmp_path / "wrong.onnx")
    monkeypatch.setattr(export, "_LARGEST", 1000)
    with pytest.raises(FeatcorefError, match="2 GiB"):
        export._export_encoder(encoder, tmp_path / "large.onnx")


def test_a_folder_with_only_a_sentencepiece_file_is_named(built, tmp_path):
    folder = built("T5EncoderModel")
    (tmp_path / "tokenizer.json").rename(tmp_path / "spiece.model")
    with pytest.raises(FeatcorefError, match="only a SentencePiece file"):
        Encoder(folder, 1, Settings())


def test_a_checkpoint_or_a_head_is_never_reused_for_other_inputs(
    training, tiny, annotated, tmp_path
):
    folder, run = shutil.copytree(tiny["encoder"], tmp_path / "encoder"), Run(tmp_path / "run")
    settings = {"encoder": str(folder), "epochs": 1, "fine_tune": True}
    (first := training(**settings)).run(run)

    def check(what, examples=annotated, **changes):
        other = training(examples, **settings, **changes)
        assert other.cache_key(()) != first.cache_key(())
        with pytest.raises(FeatcorefError, match=f"{what} differed"):
            other.run(run)

    check("the setting precision", precision="bf16")
    tagged = [replace(e, document=replace(e.document, upos=e.document.words)) for e in annotated]
    check("the data", tagged)
    first.model.encoder.network.embeddings.word_embeddings.weight.data += 1
    config = (folder / "config.json").read_text()
    first.model.encoder.network.save_pretrained(tmp_path / "other")
    shutil.copy(tmp_path / "other" / "model.safetensors", folder)
    check("the encoder's weights")
    (folder / "config.json").write_text(json.dumps(json.loads(config) | {"hidden_act": "relu"}))
    check("configuration")


def test_encodings_are_not_reused_under_another_configuration(training, tiny, tmp_path):
    folder = shutil.copytree(tiny["encoder"], tmp_path / "encoder")
    before = training(encoder=str(folder)).model.mixer.mean
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1.0}))
    assert not torch.allclose(before, training(encoder=str(folder)).model.mixer.mean)


def test_zeroed_bytes_in_a_checkpoint_are_named(training, tmp_path):
    training(epochs=1).run(run := Run(tmp_path))
    path = tmp_path / "checkpoint.safetensors"
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(FeatcorefError, match="damaged checkpoint"):
        training(epochs=1).run(run)


def test_a_full_disk_is_named_while_an_encoder_is_saved(tiny, shortest, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise SafetensorError("I/O error: No space left on device (os error 28)")

    model = featcoref.train(shortest, system="span", settings=tiny | {"epochs": 1})
    monkeypatch.setattr(transformers.PreTrainedModel, "save_pretrained", fail)
    with pytest.raises(FeatcorefError, match=r"cannot be written.*No space left"):
        model.save(tmp_path / "model")


def test_without_cuda_only_the_cpu_is_used(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.keeps_to_cpu()


def test_cuda_gets_steady_kernels_and_the_callers_switches_back():
    def switches():
        return torch.backends.cuda.cudnn_sdp_enabled(), torch.backends.cudnn.rnn.fp32_precision

    before = switches()
    with devices.stable_kernels(torch.device("cuda")):
        assert switches() == (False, "ieee")
    assert switches() == before
