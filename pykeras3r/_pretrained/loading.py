"""`text_encoder`: a pretrained transformer from the hub, a folder or a model, frozen or trainable."""

from __future__ import annotations

import os

from pykeras3r._core import limits
from pykeras3r._core.checks import invalid, one_of, whole_or_none
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.refusals import naming
from pykeras3r._keras.backend import load_keras
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pretrained import hub
from pykeras3r._pretrained.cascade import CascadePredictor
from pykeras3r._pretrained.checkpoint import read_checkpoint
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.ids import PretrainedIds, Settings
from pykeras3r._pretrained.weights import Weights

ENGLISH = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def text_encoder(
    name: str | os.PathLike[str] | TextModel = ENGLISH,
    trainable: bool = False,
    *,
    prefix: str | None = None,
    max_tokens: int | None = None,
    quantize: bool = False,
) -> TextEncoder | TextModel:
    """Load a pretrained transformer that turns each text into a vector.

    A name is downloaded at its first use, and no text leaves the machine.

    Args:
        name: A model of the Hugging Face hub, such as `"owner/model"` or `"owner/model@revision"`, or a
            folder. It must be a BERT, DistilBERT, RoBERTa, XLM-R or MPNet, with weights in safetensors. Or a
            model that has an encoder, for a copy of that as it is now.
        trainable: Whether to make it of Keras layers, which learn with the network that they are piped into.
            Its word vectors start frozen. Otherwise it runs without Keras, and faster.
        prefix: What is put before each text. By default, what the model's makers ask for.
        max_tokens: The most tokens to read of a text, half from its start and half from its end. By default a
            long text is read whole, a window at a time, and gets the mean of the windows' vectors. A
            trainable encoder reads one window at most.
        quantize: Whether to compute with 8 bits. That is faster and smaller, and moves the vectors a little.

    Returns:
        An encoder. Call it on texts for a matrix with a row for each, or pipe it into a model as a layer.
    """
    if not isinstance(prefix, str | None):
        raise invalid("prefix", 'a string, such as "query: "', prefix)
    max_tokens = whole_or_none("max_tokens", max_tokens, 2, limits.SEQUENCE_LENGTH)
    one_of("quantize", quantize, (False, True))
    if one_of("trainable", trainable, (False, True)) and quantize:
        raise invalid("quantize", "false for a trainable encoder", quantize)
    if not MODEL.accepts(name):
        encoder = read_encoder(hub.locate(name, "name"))
    elif found := encoder_in(as_model(name).core):
        encoder = found.replace(blocks=(-1,))
    else:
        raise ArgumentError("name", "is a model without a pretrained encoder. Give a hub name or a folder.")
    with naming(f"The encoder {encoder.name!r}"):
        prefix = encoder.settings.prefix if prefix is None else prefix
        encoder = encoder.replace(prefix=prefix, max_tokens=max_tokens or encoder.settings.max_tokens)
    if not trainable:
        return encoder.rounded(quantize)
    load_keras()
    from pykeras3r._pretrained.tuning.trainable import as_trainable

    return as_trainable(encoder.rounded(False))


def read_encoder(source: hub.Source) -> TextEncoder:
    """With its weights as they were stored."""
    with naming(f"The encoder {source.name!r}"):
        transformer, weights, tokenizer, own = read_checkpoint(source.folder)
        settings = Settings(source.name, source.revision, max_tokens=None, **own)
        return TextEncoder(PretrainedIds(settings, transformer, tokenizer), Weights(weights, {}))


def encoder_in(model: Model) -> TextEncoder | None:
    if isinstance(model.predictor, CascadePredictor):
        return model.predictor.encoder
    for encoder in model.inputs.values():
        if isinstance(encoder, TextEncoder):
            return encoder
        if isinstance(encoder, PretrainedIds):
            from pykeras3r._pretrained.tuning.trainable import as_frozen

            return as_frozen(encoder, model)
    return None
