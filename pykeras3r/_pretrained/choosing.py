"""Which encoder a classifier gets, and how it is set."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import Texts
from pykeras3r._pretrained import hub
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.loading import ENGLISH, MULTILINGUAL, read_encoder

_MAX_TOKENS = 256
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 500, 1000
_WHOLE_WORDS = 0.65  # the least share of an English text's words that are tokens of their own
_FEW_WORDS = 8
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]{3,}")  # without spaces, a character counts as one
_CODE = re.compile(r"(?<!\S)[!-~]*[@#/\d][!-~]*")  # mentions, addresses and ids are of no language
_FAITHFUL = 0.95  # the least mean cosine between vectors in 8 bits and the exact ones
_PROBES = ["My parcel came late, and the box was open.", "Thanks!", "Where can I change my address?"]


def choose_encoder(
    given: str | Path | TextEncoder | None, at_hand: TextEncoder | None, texts: Texts
) -> TextEncoder:
    """A model that is fitted again keeps its encoder, so that its file needs nothing else."""
    if isinstance(given, TextEncoder):
        return _with_inner_block(given)
    if at_hand and (given or at_hand.name != ENGLISH or _is_english(at_hand.ids.tokenizer, texts)):
        return _untuned(at_hand, given) if at_hand.settings.is_tuned else at_hand
    if not given:
        tokenizer = hub.locate(ENGLISH, "encoder", hub.TOKENIZER).folder / hub.TOKENIZER
        given = ENGLISH if _is_english(tokenizer.read_bytes(), texts) else MULTILINGUAL
    stored = read_encoder(hub.locate(given, "encoder")).replace(max_tokens=_MAX_TOKENS)
    quantized = stored.rounded(quantize=True)
    if given not in (ENGLISH, MULTILINGUAL):
        a, b = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (stored(_PROBES), quantized(_PROBES)))
        if not (a * b).sum(1).mean() >= _FAITHFUL:
            return _with_inner_block(stored.rounded(quantize=False))
    return _with_inner_block(quantized)


def _untuned(encoder: TextEncoder, given: str | Path | None) -> TextEncoder:
    """What it has learned of earlier labels must not reach a new fit, or the folds of cross-validation."""
    settings = encoder.settings
    if not (settings.revision or isinstance(given, Path)):
        raise InputError(
            f"This model holds its encoder {settings.name!r} only as it was fine-tuned. To learn anew, make "
            'a `text_classifier("pretrained", encoder=folder)` with the encoder\'s folder.'
        )
    source = hub.locate(
        given if isinstance(given, Path) else f"{settings.name}@{settings.revision}", "encoder"
    )
    weights = read_encoder(source).rounded(quantize=bool(encoder.weights.scales)).weights
    return encoder.replace(weights, is_tuned=False)


def _with_inner_block(encoder: TextEncoder) -> TextEncoder:
    """The last block has dropped some of what tells classes apart, and an earlier one comes free."""
    depth = encoder.transformer.depth
    return encoder.replace(blocks=sorted({max(5 * depth // 6 - 1, 0), depth - 1}))


def _is_english(tokenizer: bytes, texts: Texts) -> bool:
    from tokenizers import Tokenizer

    vocabulary = Tokenizer.from_buffer(tokenizer).get_vocab()
    sample = texts.take(np.random.default_rng(0).permutation(len(texts))[:_SAMPLE_TEXTS]).to_pylist()
    words = _WORD.findall(_CODE.sub(" ", " ".join(text[:_SAMPLE_CHARACTERS] for text in sample)).lower())
    doubt = _FEW_WORDS * all(map(str.isascii, words))  # a few rare words, as in class names, prove nothing
    whole = sum(word.isascii() and word in vocabulary for word in words)
    return whole + doubt >= _WHOLE_WORDS * (len(words) + doubt)
