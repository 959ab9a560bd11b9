"""Uses rpy2, and the R package through it, and prints what it saw as JSON. test_rpy2.py judges that.

It has a process of its own, since R cannot be shut down once it is embedded.
"""

import json

from rpy2.robjects import r  # first: R may need a newer C++ library than the one that Arrow would load

import pykeras3r as k

TEXTS = ["a warm and funny film", "dull and far too long"]


def described(*arguments, **options):
    frame = k.to_pandas(k.text_dataset(*arguments, **options)).astype(object)
    seen = frame.where(frame.notna(), None).to_dict("list")
    return seen | {"classes": k.text_dataset(*arguments, **options).class_names}


def objects():
    frame = r(
        "data.frame(id = 1:2, say = c('x', 'y'), is = factor(c('b', 'a'), c('b', 'a')), m = I(diag(2)))"
    )
    model = k.fit(k.text_classifier(), r("rep(c('x', 'y'), 5)"), r("rep(factor(c('b', 'a')), 5)"), verbose=0)
    return {
        "texts": described(r("c('NA', NA, iconv('caf\\u00e9', 'UTF-8', 'latin1'))"))["text"],
        "factor texts": described(r("factor(c('y', 'x'))"))["text"],
        "one-column matrix": described(r("matrix(c('y', 'x'))"))["text"],
        "factor": described(["x", "y", "z"], r("addNA(factor(c('b', NA, 'a'), c('b', 'c', 'a')))"))["label"],
        "levels": described(["x"], r("factor('a', c('b', 'c', 'a'))"))["classes"],
        "logical": described(["x", "y", "z"], r("c(TRUE, NA, FALSE)"))["label"],
        "integer": described(["x", "y", "z"], r("c(1L, NA, 0L)"))["label"],
        "double": described(["x", "y", "z"], r("c(1, NA, 0)"))["label"],
        "several labels": described(["x", "y"], r("list('a', c('a', 'b'))"))["label"],
        "frame": described(frame, text="say", label="is"),
        "classified": k.classify(model, frame, text="say", keep="id")[["id", "label"]].to_numpy().tolist(),
    }


def r_arguments():
    formals = r("""function(name) {
      method <- getS3method(name, "pykeras3r_model", optional = TRUE)
      if (name %in% getNamespaceExports("pykeras3r") || !is.null(method)) {
        as.character(names(formals(if (is.null(method)) getExportedValue("pykeras3r", name) else method)))
      }
    }""")
    found = {name: formals(name) for name in k.__all__}
    return {name: list(names) for name, names in found.items() if not r["is.null"](names)[0]}


def seeded_in_python():
    k.set_random_seed(7)
    train, _ = k.split_dataset(k.text_dataset_sample(), 0.25, shuffle=True)
    vectorizer = k.text_vectorization(max_tokens=300) | k.adapt(train)
    model = k.keras_model_sequential() | vectorizer | k.layer_embedding(300, 4) | k.layer_dropout(0.3)
    model = model | k.layer_global_average_pooling_1d() | k.layer_dense(1, "sigmoid") | k.compile("adam")
    return (model | k.fit(train, validation_split=0.2) | k.predict(TEXTS)).ravel().tolist()


def seeded_in_r():
    predict = r("""function(...) {
      runif(1)
      set_random_seed(7)
      train <- split_dataset(text_dataset_sample(), 0.25, shuffle = TRUE)[[1]]
      vectorizer <- text_vectorization(max_tokens = 300) |> adapt(train)
      keras_model_sequential() |> vectorizer() |> layer_embedding(300, 4) |> layer_dropout(0.3) |>
        layer_global_average_pooling_1d() |> layer_dense(1, "sigmoid") |> compile("adam") |>
        fit(train, validation_split = 0.2) |> predict(c(...))
    }""")
    return list(predict(*TEXTS))


if __name__ == "__main__":
    r("library(pykeras3r)")
    seen = {"objects": objects(), "arguments": r_arguments()}
    seen["exports"] = list(r("getNamespaceExports('pykeras3r')"))
    seen["version"] = r("format(packageVersion('pykeras3r'))")[0]
    seen["seeded"] = [seeded_in_python(), seeded_in_r()]
    print(json.dumps(seen))
