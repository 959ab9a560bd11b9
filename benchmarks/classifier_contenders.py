"""text_classifier and its peers behind one interface. Each imports its libraries when it is first used."""

import re
import tempfile
from pathlib import Path

import numpy as np


class Ours:
    def fit(self, texts, labels):
        import pykeras3r as k

        k.set_random_seed(0)
        self.k, self.model = k, k.fit(k.text_classifier(), texts, labels, verbose=0).model

    def classify(self, texts):
        return self.k.classify(self.model, texts)

    def labels(self, answers):
        if self.model.multi_label:
            return np.array([[name in given for name in self.model.classes] for given in answers["label"]])
        return np.asarray(answers["label"])


class FastText:
    """Word bigrams on lower-cased text with its punctuation set apart.

    Short texts need more epochs, and many classes more dimensions.
    """

    def fit(self, texts, labels):
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            order = np.random.default_rng(0).permutation(len(texts))
            path.write_text("".join(f"__label__{labels[i]} {self.clean(texts[i])}\n" for i in order), "utf-8")
            epochs = 10 if path.stat().st_size > 500 * len(texts) else 25
            dimensions = 10 if len(set(labels)) == 2 else 50
            self.model = fasttext.train_supervised(
                str(path), wordNgrams=2, epoch=epochs, lr=0.5, dim=dimensions, thread=2, verbose=0
            )

    def classify(self, texts):
        return self.model.predict([self.clean(text) for text in texts])[0]

    def labels(self, answers):
        return np.array([answer[0].removeprefix("__label__") for answer in answers])

    @staticmethod
    def clean(text):
        return " ".join(re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|\S", text.lower()))


class ScikitLearn:
    """TF-IDF of one and two words, with or without 1 to 5 characters, then a linear SVM.

    For several labels a text: logistic regressions, with thresholds tuned on a tenth of the texts.
    """

    def __init__(self, characters):
        self.characters, self.thresholds = characters, None

    def fit(self, texts, labels):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import precision_recall_curve
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        features = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        if self.characters:
            characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
            features = make_union(features, characters)
        if labels.ndim == 1:
            self.model = make_pipeline(features, LinearSVC(random_state=0)).fit(texts, labels)
            return
        cut = len(texts) // 10
        solver = OneVsRestClassifier(LogisticRegression(C=3, solver="liblinear", dual=True, random_state=0))
        self.model = make_pipeline(features, solver).fit(texts[cut:], labels[cut:])
        self.thresholds = []
        for given, chances in zip(labels[:cut].T, self.model.predict_proba(texts[:cut]).T, strict=True):
            precision, recall, cuts = precision_recall_curve(given, chances)
            self.thresholds.append(cuts[np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])])

    def classify(self, texts):
        if self.thresholds is None:
            return self.model.predict(texts)
        return self.model.predict_proba(texts) >= self.thresholds

    def labels(self, answers):
        return answers


OURS, FASTTEXT, WORDS, CHARACTERS = (
    "pykeras3r",
    "fastText",
    "scikit-learn, words",
    "scikit-learn, + characters",
)
CONTENDERS = {
    OURS: Ours,
    FASTTEXT: FastText,
    WORDS: lambda: ScikitLearn(characters=False),
    CHARACTERS: lambda: ScikitLearn(characters=True),
}
