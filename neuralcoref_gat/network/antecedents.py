"""Coarse-to-fine antecedent scores. The null antecedent scores 0."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn import functional

from neuralcoref_gat.inputs.document import TokenInfo, reaches
from neuralcoref_gat.network import layers, matching
from neuralcoref_gat.network.layers import Dropout, bucket, embedding, linear, take
from neuralcoref_gat.network.spans import Spans
from neuralcoref_gat.settings import Settings

_MATCH_SCALE = 4.0  # scales up the 8 match features against the much wider span vectors


@dataclass(frozen=True, slots=True)
class KeptSpans:
    """The spans that survive pruning, in text order. Blocks of a long text are simply joined."""

    vectors: Tensor
    scores: Tensor
    attention: Tensor
    forms: Tensor  # (k, W)
    first_word: Tensor
    last_word: Tensor
    sentence: Tensor
    speaker: Tensor
    window: Tensor

    @classmethod
    def joined(cls, parts: Sequence["KeptSpans"]) -> "KeptSpans":
        """Concatenate the kept spans of consecutive passages."""
        return cls(*(torch.cat([getattr(part, one.name) for part in parts]) for one in fields(cls)))


@dataclass(frozen=True, slots=True)
class Choices:
    """Each kept span's best earlier spans, (k, c). A slot with no such span scores -inf."""

    antecedents: Tensor
    coarse: Tensor
    scores: Tensor


class AntecedentScorer(nn.Module):
    """Coarse to fine: a bilinear score picks antecedents, and a network corrects it."""

    def __init__(self, span_width: int, genres: int, settings: Settings) -> None:
        super().__init__()
        self.settings, self.dropout = settings, Dropout(settings.dropout)
        width, feature = settings.span_size or span_width, settings.feature_size
        self.narrow = linear(span_width, width) if settings.span_size else nn.Identity()
        self.bilinear = linear(width, width)
        self.prior_distances, self.prior = embedding(layers.BUCKETS, feature), linear(feature, 1)
        self.coarse_match = linear(matching.FEATURES, 1) if settings.string_match else None
        sizes = {"genre": genres, "distance": layers.BUCKETS, "windows": 3}
        sizes |= {"speaker": 2} if settings.same_speaker else {}
        sizes |= {"sentences": layers.BUCKETS, "nested": 2} if settings.text_distance else {}
        self.features = nn.ModuleDict({name: embedding(n, feature) for name, n in sizes.items()})
        features = feature * len(sizes) + matching.FEATURES * settings.string_match
        self.parts = [width, width, width, features]
        self.fine = layers.Scorer(sum(self.parts), settings.hidden_size, settings.dropout)

    def keep(self, spans: Spans, token_info: TokenInfo[Tensor]) -> KeptSpans:
        """All that pairing needs to know of some spans."""
        first, last = spans.first, spans.last
        inside = first[:, None] + torch.arange(spans.attention.shape[1], device=first.device)
        forms = token_info.form[inside.minimum(last[:, None])].masked_fill(
            inside > last[:, None], -1
        )
        return KeptSpans(
            self.narrow(spans.vectors),
            spans.scores,
            spans.attention,
            forms,
            token_info.word[first],
            token_info.word[last],
            token_info.sentence[first],
            token_info.speaker[first],
            token_info.window[first],
        )

    def forward(self, kept: KeptSpans, genre: Tensor, forms: int, first: int = 0) -> Choices:
        """Score every kept span from the ``first`` on, against those before it."""
        s, parts = self.settings, []
        wanted = s.training_antecedents if self.training else s.antecedents
        count = min(wanted, len(kept.scores), s.most_kept)
        for reach, start in reaches(len(kept.scores), count, s.most_kept, first):
            near = KeptSpans(*(getattr(kept, field.name)[reach] for field in fields(KeptSpans)))
            best, coarse, scores = self.score(near, start - reach.start, count, genre, forms)
            parts.append((best + reach.start, coarse, scores))
        return Choices(*map(torch.cat, zip(*parts, strict=True)))

    def score(
        self, kept: KeptSpans, start: int, count: int, genre: Tensor, forms: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The parts of ``Choices`` for the spans from ``start`` on."""
        antecedent = torch.arange(kept.scores.shape[0], device=genre.device)
        anaphor, anaphors, options = antecedent[start:], kept.vectors[start:], kept.vectors
        distance = anaphor[:, None] - antecedent  # (anaphors, options), as are the coarse scores
        prior = self.prior(self.dropout(self.prior_distances.weight)).squeeze(1).float()
        coarse = kept.scores[start:, None] + kept.scores + take(prior, bucket(distance))
        coarse = coarse + layers.matmul_fp32(
            self.dropout(self.bilinear(anaphors)), self.dropout(options).T
        )
        matches = None
        if self.coarse_match:
            matches = _MATCH_SCALE * matching.matches(kept.forms, kept.attention, start, forms)
            coarse = coarse + self.coarse_match(matches).squeeze(2)
        coarse, best = coarse.masked_fill(distance <= 0, -torch.inf).topk(count)

        features = self._features(kept, anaphor[:, None], best, genre)
        if matches is not None:
            chosen = matches.gather(1, best[..., None].expand(-1, -1, matching.FEATURES))
            features = torch.cat([features, chosen], 2)
        # The first layer over [anaphor; antecedent; product; features], each part only once.
        of_anaphor, of_option, of_product, of_features = self.fine.hidden.weight.split(
            self.parts, 1
        )
        hidden = (anaphors[:, None] * take(options, best)) @ of_product.T  # (anaphors, c, hidden)
        hidden += features @ of_features.T
        hidden += take(options @ of_option.T, best)
        hidden += functional.linear(anaphors, of_anaphor, self.fine.hidden.bias)[:, None]
        return best, coarse, coarse + self.fine.finish(hidden)

    def _features(
        self, kept: KeptSpans, anaphor: Tensor, antecedent: Tensor, genre: Tensor
    ) -> Tensor:
        def gap(values: Tensor) -> Tensor:
            return values[anaphor] - values[antecedent]

        values = {
            "genre": genre.expand_as(antecedent),
            "distance": bucket(anaphor - antecedent),
            "windows": gap(kept.window).clamp(0, 2),
            "speaker": (gap(kept.speaker) == 0).long(),
            "sentences": bucket(gap(kept.sentence)),
            "nested": (kept.first_word[anaphor] <= kept.last_word[antecedent]).long(),
        }
        found = [table(values[name]) for name, table in self.features.items()]
        return self.dropout(torch.cat(found, 2))
