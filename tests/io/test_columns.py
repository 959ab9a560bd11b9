import pyarrow as pa
import pytest

from pykeras3r._data.columns import choose_text, find_column, infer_labels

PROSE = ["a good film", "a slow plot", "fine acting throughout", "far too long"]
MORE_PROSE = ["saw it twice", "left at half time", "go and see it", "wait for the book"]
CLASSES = ["pos", "neg", "pos", "neg"]
IDS = ["001", "002", "003", "004"]


def infer(**columns):
    sample = pa.record_batch(columns)
    text = choose_text(list(columns), lambda: sample, "a.csv", None)
    labels = infer_labels(list(columns), lambda: sample, "a.csv", text)
    return list(columns)[text], list(columns)[labels[0][0]] if labels else None


@pytest.mark.parametrize(
    ("column", "position"), [("text", 1), (" ID", 0), ("Review  Text", 2), (1, 1), (-1, 2), (1.0, 1)]
)
def test_a_column_is_found_by_name_or_position(column, position):
    assert find_column(["id", "Text ", "review text"], column, "text", "a.csv") == position


@pytest.mark.parametrize("column", ["body", 2, True, 0.5, ["id"]])
def test_a_missing_column_lists_the_columns(column):
    with pytest.raises(ValueError, match=r"`text` .* a\.csv: 'id', 'review'\. Received"):
        find_column(["id", "review"], column, "text", "a.csv")


def test_two_columns_of_one_name_need_a_position():
    assert find_column(["Text", "text"], "text", "text", "a.csv") == 1
    with pytest.raises(ValueError, match="2 columns named 'text'"):
        find_column(["text", "text"], "text", "text", "a.csv")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"v1": CLASSES, "v2": PROSE}, ("v2", "v1")),
        ({"id": IDS, "title": MORE_PROSE, "text": PROSE, "label": IDS}, ("text", "label")),
        ({"review_id": IDS, "review_body": PROSE, "stars": [1, 5, 5, 1]}, ("review_body", "stars")),
        ({"a": PROSE, "b": ["lost my card", "top up failed"] * 2}, ("a", "b")),
        ({"a": ["很快好吃", "没有送水", "味道很足", "送得太慢"], "b": [1, 0, 1, 0]}, ("a", "b")),
        ({"a": ["good", "bad", "fine", "dull"], "b": CLASSES}, ("a", "b")),
        ({"a": PROSE, "b": [["x"], ["x", "y"], [], ["x"]]}, ("a", "b")),
        ({"label": [1, 0, 1, 0], "label_text": CLASSES, "sentence": PROSE}, ("sentence", "label")),
        ({"id": IDS, "comment": PROSE}, ("comment", None)),
        ({"V1": IDS, "V2": PROSE}, ("V2", None)),
    ],
)
def test_plain_columns_are_inferred(columns, expected):
    assert infer(**columns) == expected


def test_rivals_are_listed_and_none_is_chosen():
    with pytest.raises(ValueError, match="Give `text`, one of: 'pros', 'cons'"):
        infer(pros=PROSE, cons=MORE_PROSE)
    with pytest.raises(ValueError, match="Give `label`"):
        infer(text=PROSE, topic=CLASSES, sentiment=CLASSES)
    with pytest.raises(ValueError, match="Give `label`"):
        infer(text=PROSE, shop=CLASSES, stars=[1, 5, 5, 1])
