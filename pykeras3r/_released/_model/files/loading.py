import io

from pykeras3r._archive.loading import load_model, read_model  # noqa: F401
from pykeras3r._model.text_model import TextModel


def model_from_bytes(content: bytes) -> TextModel:
    return read_model(io.BytesIO(content), "The pickled model", True, {})
