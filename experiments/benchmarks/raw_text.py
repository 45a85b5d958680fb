"""Raw text end to end. It needs en_core_web_sm and the corpus gap. POSIX only.

python experiments/benchmarks/raw_text.py speed    # beside spaCy's parser
python experiments/benchmarks/raw_text.py workers  # one worker and two
python experiments/benchmarks/raw_text.py memory   # 2,000 short documents and 20,000
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import featcoref
from featcoref.corpora.catalogue import locate


def command(texts: list[str], *options: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of `featcoref resolve`, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "in.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        start = time.perf_counter()
        process = subprocess.Popen(["featcoref", "resolve", path, "-o", f"{path}.json", *options])
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - start, usage.ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e3
        )


def speed(snippets: list[str]) -> None:
    import spacy

    nlp, model = spacy.load("en_core_web_sm", disable=["ner"]), featcoref.load()
    articles = [e.document for e in featcoref.read("ontogum:dev")]
    kinds = {"articles": [" ".join(d.words) for d in articles], "snippets": snippets[:400]}
    tools = {"en_core_web_sm": nlp.pipe, "featcoref": lambda t: [r.clusters for r in model.pipe(t)]}
    for kind, texts in kinds.items():
        tokens, seconds = (
            sum(len(nlp.make_doc(text)) for text in texts),
            {name: [] for name in tools},
        )
        for _ in range(2):
            for name, work in tools.items():
                start = time.process_time()
                list(work(texts))
                seconds[name].append(time.process_time() - start)
        theirs, ours = (tokens / min(own) for own in seconds.values())
        size = f"{kind} of {tokens // len(texts)} tokens"
        print(f"{size}: {ours:,.0f} tokens a second, against {theirs:,.0f} ({ours / theirs:.2f}×)")


def scaling(snippets: list[str]) -> None:
    one, two = (command(snippets, "--jobs", jobs)[0] for jobs in "12")
    print(f"one worker {one:.1f} s, two {two:.1f} s ({one / two:.2f}×)")


def memory(snippets: list[str]) -> None:
    # Each has a word of its own, as a real collection's vocabulary never stops growing.
    texts = [
        f"Ref{n}x: {' '.join(snippets[n % 2000].split()[n // 2000 :][:15])}" for n in range(20_000)
    ]
    for count in (2000, 20_000):
        print(f"{count:,} documents: {command(texts[:count])[1]:.0f} MB")


if __name__ == "__main__":
    lines = Path(locate("gap:train")).read_text(encoding="utf-8").splitlines()
    {"speed": speed, "workers": scaling, "memory": memory}[sys.argv[1]](
        [json.loads(line)["text"] for line in lines]
    )
