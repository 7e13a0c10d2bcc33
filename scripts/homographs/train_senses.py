"""Fits, for each word whose reading depends on its sense, a logistic regression on top of the tagger."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch

from vocoloco.text.phonemes.homographs.readings import Reading
from vocoloco.text.phonemes.homographs.senses import cues, log_probabilities
from vocoloco.text.phonemes.homographs.tagger import Tagger
from vocoloco.text.phonemes.homographs.tokens import tokenize, window

from .examples import Example, labelled

# Novels use these in two senses of one part of speech, so a tag does not label them.
UNSETTLED_NOUNS = ("axes", "bass", "bow", "bows", "lead", "row", "rows", "tear")
# After these, "used to" may be a habit or a purpose.
AUXILIARIES = ("am", "are", "be", "been", "being", "had", "is", "was", "were")
SURE_PROBABILITY = 0.9
PLACED_PENALTY, NEARBY_PENALTY, TOPIC_PENALTY = 0.15, 1.0, 0.3
# A cue that no example has gets its weight from its vector alone. Thousands do, so they must be stronger to stay.
LEAST_SEEN_WEIGHT, LEAST_UNSEEN_WEIGHT, MOST_UNSEEN_CUES = 0.15, 0.4, 300


@dataclass(frozen=True)
class Case:
    """An example as the regression sees it."""

    cues: list[str]
    from_tagger: list[float]
    answer: int
    weight: float


def case(example: Example, weight: float, readings: list[Reading], tagger: Tagger) -> Case:
    tokens, index = window(example.tokens, example.index)
    parts = tagger.parts(tokens, index)
    answer = readings.index(labelled(readings, example.label))
    return Case(cues(tokens, index, tagger, parts), log_probabilities(readings, parts), answer, weight)


def novel_examples(passages: Iterable[str], senses: dict[str, list[Reading]], tagger: Tagger) -> Iterator[Example]:
    """Takes a word to have the first of its readings that suits its tag, since that is much the commoner."""
    for passage in passages:
        tokens = tokenize(passage)
        for index, word in enumerate(tokens):
            if word not in senses or word == "aged":
                continue
            if word in ("use", "used") and tokens[index + 1 : index + 2] == ["to"]:
                if word == "used" and tokens[index - 1] not in AUXILIARIES:
                    yield Example(passage, index, "habit")
                continue
            parts = tagger.parts(*window(tokens, index))
            part = max(parts, key=parts.__getitem__)
            if parts[part] > SURE_PROBABILITY and (part == "verb" or word not in UNSETTLED_NOUNS):
                yield Example(passage, index, part)


def fit_word(cases: list[Case], topics: dict[str, torch.Tensor]) -> dict[str, list[float]]:
    """A nearby word's weight is partly a linear function of its vector in `topics`, so "trout" teaches "salmon"."""
    seen = {cue for one in cases for cue in one.cues}
    names = sorted(seen | topics.keys())
    rows = {name: row for row, name in enumerate(names)}
    no_topic = torch.zeros_like(next(iter(topics.values())))
    vectors = torch.stack([topics.get(name, no_topic) for name in names])
    penalties = torch.tensor([[PLACED_PENALTY if " " in name else NEARBY_PENALTY] for name in names])
    found_rows = torch.tensor([rows[cue] for one in cases for cue in one.cues])
    starts = torch.tensor([0, *(len(one.cues) for one in cases[:-1])]).cumsum(0)
    answers = torch.tensor([one.answer for one in cases])
    importance = torch.tensor([one.weight for one in cases])
    from_tagger = torch.tensor([one.from_tagger for one in cases])

    own = torch.zeros(len(names), from_tagger.shape[1] - 1, requires_grad=True)
    topic = torch.zeros(vectors.shape[1], own.shape[1], requires_grad=True)

    def fitted(is_kept: torch.Tensor) -> torch.Tensor:
        optimizer = torch.optim.LBFGS([own, topic], max_iter=60, history_size=10, line_search_fn="strong_wolfe")

        def weights() -> torch.Tensor:
            return (own + vectors @ topic) * is_kept[:, None]

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            evidence = torch.nn.functional.embedding_bag(found_rows, weights(), starts, mode="sum")
            scores = from_tagger + torch.nn.functional.pad(evidence, (1, 0))
            errors = torch.nn.functional.cross_entropy(scores, answers, reduction="none")
            total = errors @ importance + (penalties * own**2).sum() + TOPIC_PENALTY * (topic**2).sum()
            total.backward()
            return total

        optimizer.step(loss)
        return weights().detach()

    strength = fitted(torch.ones(len(names))).abs().amax(1)
    is_seen = torch.tensor([name in seen for name in names])
    least_unseen = max(LEAST_UNSEEN_WEIGHT, strength[~is_seen].topk(MOST_UNSEEN_CUES).values[-1].item())
    # The dropped cues were many and leant one way, so the rest are fitted again without them.
    weights = fitted(strength >= torch.where(is_seen, LEAST_SEEN_WEIGHT, least_unseen))
    rounded = {name: [round(weight, 1) for weight in row] for name, row in zip(names, weights.tolist(), strict=True)}
    return {name: row for name, row in rounded.items() if any(row)}
