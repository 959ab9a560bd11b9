import pytest

import pykeras3r as k


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def rows(dataset):
    return list(k.to_pandas(dataset).itertuples(index=False, name=None))


@pytest.fixture
def reviews(tmp_path):
    return write(
        tmp_path, {f"{label}/{n}.txt": f"{label} {n}" for label in ("neg", "pos") for n in range(20)}
    )


def test_labels_stay_with_their_texts_in_one_mixed_order(reviews, capsys):
    dataset = k.text_dataset_from_directory(reviews, batch_size=16)
    assert capsys.readouterr().out == "Found 40 files belonging to 2 classes.\n"
    assert (len(dataset), dataset.class_names) == (3, ["neg", "pos"])
    assert all(text.startswith(label) for text, label in rows(dataset))
    assert rows(dataset) == rows(k.text_dataset_from_directory(reviews)) != sorted(rows(dataset))


def test_clutter_is_ignored_and_ordinary_files_are_read(tmp_path):
    clutter = [
        ".DS_Store",
        "a/.DS_Store",
        "a/Thumbs.db",
        "a/.ipynb_checkpoints/x.txt",
        "__MACOSX/a/x.txt",
        "urls.txt",
    ]
    files = {
        "a/1.TXT": "one",
        "a/2": b"\xef\xbb\xbftwo\r\nlines",
        "a/deeper/3.txt": "naïve café, déjà vu".encode("utf-16"),
        "b/4.txt": "That café costs £5 – très cher, isn’t it?".encode("cp1252"),
        "b/5.txt": "",
        "b/6.txt": "x" * 70_000,
    }
    dataset = k.text_dataset_from_directory(
        write(tmp_path, files | dict.fromkeys(clutter, b"\0\xff")), shuffle=False
    )
    texts = [
        "one",
        "two\nlines",
        "naïve café, déjà vu",
        "That café costs £5 – très cher, isn’t it?",
        "",
        "x" * 70_000,
    ]
    assert rows(dataset) == list(zip(texts, "aaabbb", strict=True))


def test_other_files_are_reported(reviews):
    with pytest.warns(UserWarning, match=r"not read.*1 \*\.pdf"):
        k.text_dataset_from_directory(write(reviews, {"pos/a.pdf": "x"}))


def test_options(reviews):
    write(reviews, {"unsup/0.txt": "好".encode("gbk")})
    chosen = k.text_dataset_from_directory(
        reviews, class_names=["pos", "neg"], label_mode="binary", max_length=3
    )
    texts, labels = next(iter(chosen))
    assert labels.tolist() == [[float(text == "neg")] for text in texts]
    assert rows(k.text_dataset_from_directory(reviews / "unsup", labels=None, encoding="gbk")) == [("好",)]
    assert rows(k.text_dataset_from_directory(reviews / "unsup", labels=["x"], encoding="gbk")) == [
        ("好", "x")
    ]
    with pytest.raises(ValueError, match="among the folders 'neg', 'pos', 'unsup'"):
        k.text_dataset_from_directory(reviews, class_names=["good"])
    with pytest.raises(ValueError, match="needs a folder for each class"):
        k.text_dataset_from_directory(reviews / "pos")


@pytest.mark.parametrize("options", [{}, {"seed": 3}, {"shuffle": False}])
def test_two_subset_calls_share_out_the_files(reviews, options):
    def read(subset):
        return k.text_dataset_from_directory(reviews, validation_split=0.2, subset=subset, **options)

    training, validation = read("training"), read("validation")
    assert [rows(part) for part in read("both")] == [rows(training), rows(validation)]
    assert len(set(rows(training) + rows(validation))) == 40
    assert sorted(label for _, label in rows(validation)) == ["neg"] * 4 + ["pos"] * 4


def test_subsets_that_would_overlap_are_refused(reviews):
    def read(subset, seed):
        return k.text_dataset_from_directory(reviews, validation_split=0.2, subset=subset, seed=seed)

    for seed in (1, 2):
        training = read("training", seed)
        validation = read("validation", seed)
    assert not set(rows(training)) & set(rows(validation))
    with pytest.raises(ValueError, match=r"overlaps the training subset.*same `seed`"):
        read("validation", 3)


def test_a_folder_has_one_encoding_beside_unicode(tmp_path):
    files = {"a/1.txt": "£5".encode("cp1252"), "b/2.txt": "“ok”".encode("cp1252"), "b/3.txt": "très"}
    assert rows(k.text_dataset_from_directory(write(tmp_path / "west", files), shuffle=False)) == [
        ("£5", "a"),
        ("“ok”", "b"),
        ("très", "b"),
    ]
    # Alone, the first of these would pass for Windows-1252.
    files = {"a/1.txt": "it is ok, да".encode("cp1251"), "b/2.txt": ("всё очень плохо " * 9).encode("cp1251")}
    with pytest.raises(ValueError, match=r"1\.txt', with the files like it, is not UTF-8"):
        rows(k.text_dataset_from_directory(write(tmp_path / "east", files), shuffle=False))
