import numpy as np
import pytest

import pykeras3r as k
from pykeras3r._core.texts import as_texts


@pytest.mark.parametrize("labels", ["aab", "abc"])
def test_stock_keras_opens_the_file_and_agrees(keras, tmp_path, labels):
    texts = ["red apple", "green pear", "blue plum"]
    model = k.fit(k.text_classifier(), texts, list(labels), verbose=0).model
    k.save_model(model, tmp_path / "linear.keras")
    rows = model.vectorizer.encode(as_texts(texts)).features.toarray()
    for stock in (keras.saving.load_model(tmp_path / "linear.keras"), k.as_keras_model(model)):
        assert [type(layer) for layer in stock.layers] == [keras.layers.Dense]
        np.testing.assert_allclose(
            keras.ops.convert_to_numpy(stock(rows)), k.predict(model, texts), atol=1e-6
        )
