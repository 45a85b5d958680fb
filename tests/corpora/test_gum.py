import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import featcoref
from featcoref.corpora import catalogue, upstream

ROWS = "1\tBo\tBo\tX\tNNP\t_\t2\tnsubj\t_\tEntity=(1)\n2\tf(s)\tf\tX\tVBD\t_\t0\troot\t_\t{}\n"
SPLITS = {
    "dev": ["GUM_a"],
    "test": ["GUM_b", "GUM_broken"],
    "test2": ["GENTLE_c"],
    "train": ["GUM_d", "GUM_reddit_e"],
}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A tiny release of GUM, served on loopback."""
    sections = (f"## {s}\n\n" + "".join(f"  * {n}\n" for n in names) for s, names in SPLITS.items())
    files = {"splits.md": "\n".join(sections), "LICENSE.txt": "CC BY"}
    for name in (name for names in SPLITS.values() for name in names):
        rows = ROWS.format("Entity=(2" if "broken" in name else "_")
        files[f"coref/ontogum/conllu/{name}.conllu"] = (
            f"# newdoc id = {name}\n# speaker = Al\n{rows}"
        )
        files[f"dep/{name}.conllu"] = f"# newdoc id = {name}\n{rows}"
        files[f"const/{name}.ptb"] = "(ROOT (S (NP-SBJ (NNP Bo))\n  (VP (VBD f-LRB-s-RRB-))))\n"
    root = tmp_path / "gum"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    listing = [
        f"{hashlib.sha256(text.encode()).hexdigest()}  {name}" for name, text in files.items()
    ]
    address = f"# http://127.0.0.1:{server.server_port}/"
    monkeypatch.setattr(upstream, "_listing", lambda name: "\n".join([address, *listing]))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield root
    server.shutdown()
    server.server_close()


def test_a_download_builds_every_split_and_names_what_it_leaves_out(release, run):
    result = run("corpus", "get", "ontogum")
    assert "left out GUM_broken" in result.stderr
    assert "Reddit" in result.stderr
    built = {
        s: [e.document for e in featcoref.read(f"ontogum:{s}")] for s in catalogue.splits("ontogum")
    }
    ids = {split: [document.id for document in documents] for split, documents in built.items()}
    assert ids == {"train": ["GUM_d"], "dev": ["GUM_a"], "test": ["GUM_b"], "gentle": ["GENTLE_c"]}
    document = built["train"][0]
    assert document.trees.labels == ("TOP", "S", "NP", "NNP", "VP", "VBD")
    assert (document.speakers, document.dependencies.relations) == (("Al", "Al"), ("nsubj", "root"))


def test_the_native_scheme_is_kept_and_gains_heads(release, run):
    assert "left out GUM_broken" in run("corpus", "get", "gum").stderr
    assert (
        catalogue.splits("gum")["dev"].read_text()
        == (release / "dep/GUM_a.conllu").read_text().replace("(1)", "(1--1)") + "\n"
    )


@pytest.mark.parametrize("from_checkout", [False, True])
def test_a_changed_file_builds_nothing(from_checkout, release, run):
    (release / "const/GUM_d.ptb").write_text("(ROOT (X changed))")
    result = run("corpus", "get", "ontogum", *["--from", release] * from_checkout, status=1)
    assert "checksum" in result.stderr
    assert catalogue.splits("ontogum") == {}


def test_a_failed_download_says_so(release, run):
    (release / "const/GUM_d.ptb").unlink()
    assert "HTTP 404" in run("corpus", "get", "ontogum", status=1).stderr


def test_the_real_checkout_has_the_published_sizes(ontogum):
    for split, sizes in {"train": (177, 177_410), "dev": (30, 28_119)}.items():
        documents = [example.document for example in featcoref.read(ontogum[split])]
        assert (len(documents), sum(len(document.words) for document in documents)) == sizes
        assert len({document.genre for document in documents}) == 15
