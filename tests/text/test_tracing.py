import pytest

import pykeras3r as k

TEXTS = ["  ÉCOLE <br />Don't, STOP! aaa ", "Second text, in plain ASCII."]


@pytest.fixture
def tf(keras):
    import tensorflow

    return tensorflow


def cleaned(function):
    vectorizer = k.text_vectorization(standardize=function, split=None) | k.adapt(TEXTS)
    return k.decode_tokens(vectorizer, vectorizer(TEXTS))


@pytest.mark.parametrize(
    "function",
    [
        lambda s, x: s.regex_replace(s.regex_replace(s.lower(x), "<br />", " "), "[[:punct:]]", ""),
        lambda s, x: s.lower(x, encoding="utf-8"),
        lambda s, x: s.strip(x),
        lambda s, x: s.substr(x, 1, 8),
        lambda s, x: s.substr(x, 2, 20, unit="UTF8_CHAR"),
        lambda s, x: s.regex_replace(x, r"\b([a-z])(\w)", r"\2\0\1", replace_global=False),
    ],
)
def test_tensorflow_functions_keep_their_meaning(tf, function):
    expected = [text.decode() for text in function(tf.strings, tf.constant(TEXTS)).numpy()]
    assert cleaned(lambda x: function(tf.strings, x)) == expected


def test_a_tf_function_and_a_mix_of_both_kinds_of_step(tf):
    assert cleaned(tf.function(lambda x: tf.strings.lower(x), autograph=False))[1] == TEXTS[1].lower()
    assert cleaned(lambda x: tf.strings.strip(x | k.text_lower() | k.text_truncate(7)))[0] == "école"


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.lower(),
        lambda x: str(x).lower(),
        lambda x: "constant",
        lambda x: k.text_lower(),
        lambda x: [text.lower() for text in x],
        lambda x: k.text_lower(x) if isinstance(x, list) else x,
    ],
)
def test_what_cannot_be_saved_is_refused_at_once(function):
    with pytest.raises(ValueError, match=r"`standardize` cannot be saved.*text_lower\(\) \|"):
        k.text_vectorization(standardize=function)


def test_other_tensorflow_operations_are_named(tf):
    with pytest.raises(ValueError, match="TensorFlow's StringUpper"):
        k.text_vectorization(standardize=tf.strings.upper)
    with pytest.raises(ValueError, match="does not come from its argument"):
        k.text_vectorization(standardize=lambda x: tf.strings.lower(tf.constant([x.name])))
