import json

import pytest
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.random_omnivoice import FIXTURES, tokenizer_json
from vocoloco.models.omnivoice.design import normalise_design
from vocoloco.models.omnivoice.prompt import prompt_ids
from vocoloco.text.languages.codes import language_names, require_language
from vocoloco.text.tokenizers.bpe import QwenTokenizer

VECTORS = json.loads((FIXTURES / "prompt_ids.json").read_bytes())


@pytest.fixture(scope="module")
def description():
    return tokenizer_json()


@pytest.fixture(scope="module")
def ours(description):
    return QwenTokenizer(json.loads(description))


@pytest.fixture(scope="module")
def theirs(description, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    path.write_bytes(description)
    return tokenizers.Tokenizer.from_file(str(path))


@pytest.mark.parametrize("vector", VECTORS["tokenize"], ids=lambda vector: vector["text"][:20])
def test_published_ids(ours, vector):
    assert ours.encode(vector["text"]) == vector["ids"]


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("vector", VECTORS["prompts"], ids=lambda vector: vector["request"]["text"][:20])
def test_published_prompts(ours, vector, raw):
    request = vector["request"]
    language = require_language(request.get("language"), language_names(), "omnivoice")
    instruct = normalise_design(request.get("instruct"), request["text"])
    ids = prompt_ids(
        ours, request["text"], language=language, instruct=instruct, reference_text=request.get("ref_text"), raw=raw
    )
    assert ids == vector["ids"]


AWKWARD = st.sampled_from(
    [*" \t\r\n\x0b\x1c\x85\xa0\u2028\u3000'ſK²½٣é\u0301\u0338", "'S", "'ll", "<|text_end|>", "<think>", "the", "ing"]
)
# Unassigned code points are left out: which ones they are depends on the Python version.
ANYTHING = st.characters(exclude_categories=["Cs", "Cn"]) | st.characters(
    max_codepoint=0x3100, exclude_categories=["Cn"]
)


@settings(max_examples=1500)
@given(st.lists(AWKWARD | ANYTHING, max_size=30).map("".join))
@example("a" * 5000 + "語" * 5000)
def test_agrees_with_hugging_face(ours, theirs, text):
    assert ours.encode(text) == list(theirs.encode(text).ids)


def test_markers_in_the_text_stay_text_unless_raw(ours):
    def count(raw):
        ids = prompt_ids(ours, "a <|text_end|> b", language=None, instruct=None, reference_text=None, raw=raw)
        return ids.count(ours.added["<|text_end|>"])

    assert (count(raw=False), count(raw=True)) == (1, 2)


def test_merges_may_be_strings(ours, description):
    fields = json.loads(description)
    fields["model"]["merges"] = [" ".join(pair) for pair in fields["model"]["merges"]]
    vector = VECTORS["tokenize"][0]
    assert QwenTokenizer(fields).encode(vector["text"]) == vector["ids"]
    assert ours.decode(vector["ids"]) == vector["text"]
