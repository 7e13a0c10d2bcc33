"""Trains the tagger on the teachers' tags, corrected wherever a word's reading is known."""

import base64
import json
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from vocoloco.text.phonemes.homographs.readings import PARTS, Reading
from vocoloco.text.phonemes.homographs.tagger import UNKNOWN, numbered, table_rows
from vocoloco.text.phonemes.homographs.tokens import SHAPES, suffix

from .examples import Example, labelled

WORDS, SUFFIXES = 7000, 500
WORD_WIDTH, SUFFIX_WIDTH, SHAPE_WIDTH, STATE_WIDTH, HIDDEN_WIDTH = 32, 12, 4, 72, 64
EPOCHS, BATCH_PASSAGES, LEARNING_RATE = 5, 64, 6e-3
DROPOUT, UNKNOWN_SHARE = 0.15, 0.06
# A token's weight in the loss is otherwise 1.
TWO_WAY_WEIGHT, KNOWN_WEIGHT = 3.0, 5.0
WRITTEN_REPEATS = 3
# The share of passages in which a noun or a verb gives its place to a two-way word, for the sake of rare readings.
SWAP_SHARE = 0.1

# The Penn Treebank's tags. Learning the fine ones teaches the network more grammar than the parts alone would.
PART_OF_TAG = (
    dict.fromkeys(("NN", "NNS"), "noun")
    | dict.fromkeys(("VB", "VBP", "VBZ", "VBG"), "verb")
    | dict.fromkeys(("VBD", "VBN"), "past")
    | dict.fromkeys(("JJ", "JJR", "JJS"), "adj")
    | dict.fromkeys(("RB", "RBR", "RBS"), "adv")
    | dict.fromkeys(("NNP", "NNPS"), "name")
    | dict.fromkeys("CC CD DT EX IN MD PDT PRP PRP$ RP TO UH WDT WP WRB X".split(), "other")
)
TAGS = list(PART_OF_TAG)
# What a token may be: one tag, or any tag of some parts of speech.
Target = str | tuple[str, ...]


@dataclass
class Passage:
    tokens: list[str]
    targets: list[Target]
    weights: list[float]


class Network(nn.Module):  # type: ignore[misc]
    """A word's row is learned partly through its pretrained vector, which rare words have to rely on."""

    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        self.vectors = vectors
        self.projection = nn.Linear(vectors.shape[1], WORD_WIDTH, bias=False)
        self.words = nn.Embedding.from_pretrained(torch.zeros(len(vectors), WORD_WIDTH), freeze=False)
        self.suffixes = nn.Embedding.from_pretrained(0.1 * torch.randn(SUFFIXES + 1, SUFFIX_WIDTH), freeze=False)
        self.shapes = nn.Embedding(SHAPES, SHAPE_WIDTH)
        self.lstm = nn.LSTM(WORD_WIDTH + SUFFIX_WIDTH + SHAPE_WIDTH, STATE_WIDTH, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(2 * STATE_WIDTH, HIDDEN_WIDTH)
        self.tags = nn.Linear(HIDDEN_WIDTH, len(TAGS))
        self.dropout = nn.Dropout(DROPOUT)

    def word_rows(self, words: torch.Tensor) -> torch.Tensor:
        return self.words(words) + self.projection(self.vectors[words])

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """[passages, tokens, 3] to log probabilities [passages, tokens, tags]."""
        words, suffixes, shapes = rows.unbind(-1)
        words = words.masked_fill(torch.rand(words.shape) < UNKNOWN_SHARE, UNKNOWN)
        inputs = torch.cat((self.word_rows(words), self.suffixes(suffixes), self.shapes(shapes)), -1)
        states, _ = self.lstm(self.dropout(inputs))
        return self.tags(self.hidden(states).relu()).log_softmax(-1)


def taught(tokens: list[str], tags: list[str], two_way: set[str]) -> Passage:
    weights = [TWO_WAY_WEIGHT if token.lower() in two_way else 1.0 for token in tokens]
    return Passage(tokens, [tag if tag in PART_OF_TAG else "X" for tag in tags], weights)


def corrected(passage: Passage, example: Example, readings: list[Reading]) -> None:
    reading = labelled(readings, example.label)
    parts = (example.label,) if example.label in PARTS and len(reading.parts) == len(PARTS) else reading.parts
    tag = passage.targets[example.index]
    if not isinstance(tag, str) or PART_OF_TAG[tag] not in parts:
        passage.targets[example.index] = parts
    passage.weights[example.index] = KNOWN_WEIGHT


def swapped(passage: Passage, stand_ins: dict[Target, list[str]], kept: set[str]) -> Passage:
    places = [
        index
        for index, (token, target) in enumerate(zip(passage.tokens, passage.targets, strict=True))
        if target in stand_ins and token.isalpha() and token.lower() not in kept
    ]
    if not places:
        return passage
    index = random.choice(places)
    word = random.choice(stand_ins[passage.targets[index]])
    tokens = passage.tokens.copy()
    tokens[index] = word.capitalize() if tokens[index].istitle() else word
    return Passage(tokens, passage.targets, passage.weights)


def batches(passages: list[Passage]) -> Iterator[list[Passage]]:
    """A batch's passages have one length, so nothing is padded."""
    by_length: dict[int, list[Passage]] = {}
    for passage in random.sample(passages, len(passages)):
        by_length.setdefault(len(passage.tokens), []).append(passage)
    groups = [
        group[start : start + BATCH_PASSAGES]
        for group in by_length.values()
        for start in range(0, len(group), BATCH_PASSAGES)
    ]
    yield from random.sample(groups, len(groups))


def vocabulary(passages: list[Passage], two_way: set[str]) -> tuple[list[str], list[str]]:
    counts = Counter(token.lower() for passage in passages for token in passage.tokens)
    words = sorted(two_way) + [word for word, _ in counts.most_common() if word not in two_way]
    suffixes = Counter(suffix(word) for word in counts)
    return words[:WORDS], [ending for ending, _ in suffixes.most_common(SUFFIXES)]


def fit(
    passages: list[Passage], words: list[str], suffixes: list[str], vectors: torch.Tensor, nouns_and_verbs: list[str]
) -> Network:
    """`vectors` has a row for each of `words`, and `nouns_and_verbs` are the two-way words that can be either."""
    network = Network(torch.cat((torch.zeros(1, vectors.shape[1]), vectors)))
    word_rows, suffix_rows = numbered(words), numbered(suffixes)
    rows = {token: table_rows(token, word_rows, suffix_rows) for passage in passages for token in passage.tokens}
    targets = list(dict.fromkeys(target for passage in passages for target in passage.targets))
    target_rows = {target: row for row, target in enumerate(targets)}
    is_ruled_out = torch.tensor(
        [
            [tag != target if isinstance(target, str) else PART_OF_TAG[tag] not in target for tag in TAGS]
            for target in targets
        ]
    )
    plurals = [word for word in nouns_and_verbs if word.endswith("s") and not word.endswith("ss")]
    stems = [word for word in nouns_and_verbs if word not in plurals]
    stand_ins: dict[Target, list[str]] = {"NN": stems, "VB": stems, "VBP": stems, "NNS": plurals, "VBZ": plurals}
    kept = {"be", "am", "is", "are", "have", "has", "do", "does", "let", *nouns_and_verbs}
    rows |= {form: table_rows(form, word_rows, suffix_rows) for word in kept for form in (word, word.capitalize())}

    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.02, fused=True)
    steps = EPOCHS * len(list(batches(passages)))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        losses = []
        for batch in batches(passages):
            shown = [swapped(one, stand_ins, kept) if random.random() < SWAP_SHARE else one for one in batch]
            tags = network(torch.tensor([[rows[token] for token in one.tokens] for one in shown]))
            wrong = is_ruled_out[torch.tensor([[target_rows[target] for target in one.targets] for one in shown])]
            surprise = -tags.masked_fill(wrong, -1e4).logsumexp(-1)
            loss = (surprise * torch.tensor([one.weights for one in shown])).sum() / (20 * BATCH_PASSAGES)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            losses.append(surprise.mean().item())
        print(f"Epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}", flush=True)
    return network


def save(network: Network, words: list[str], suffixes: list[str], path: Path) -> None:
    arrays = network.state_dict() | {"words.weight": network.word_rows(torch.arange(len(words) + 1)).detach()}
    del arrays["projection.weight"]
    weights = {}
    for name, array in arrays.items():
        scale = array.abs().max().item() / 127
        quantized = (array / scale).round().to(torch.int8).numpy().tobytes()
        weights[name] = {"shape": list(array.shape), "scale": scale, "bytes": base64.b64encode(quantized).decode()}
    stored = {
        "words": " ".join(words),
        "suffixes": " ".join(suffixes),
        "parts": list(PART_OF_TAG.values()),
        "weights": weights,
    }
    path.write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")
