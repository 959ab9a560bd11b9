"""Train a convnet on raw reviews, score it, save it, load it again and classify with it."""

import pykeras3r as k

k.set_random_seed(1)
try:
    train, test = k.text_dataset_imdb(download=False)
    epochs = 2
    print("Training on the IMDB reviews.")
except FileNotFoundError:
    train, test = k.split_dataset(k.text_dataset_sample(), right_size=0.2)
    epochs = 10
    print("IMDB is not at hand, so this trains on the small, model-written sample.")

clean = k.text_lower() | k.text_replace("<br />", " ") | k.text_strip_punctuation()
vectorizer = k.text_vectorization(20000, clean, output_sequence_length=500) | k.adapt(train)

inputs = k.keras_input(shape=(1,), dtype="string")
outputs = (
    inputs
    | vectorizer
    | k.layer_embedding(20000, 128)
    | k.layer_conv_1d(128, 7, strides=3, activation="relu")
    | k.layer_global_max_pooling_1d()
    | k.layer_dense(1, activation="sigmoid")
)
model = k.keras_model(inputs, outputs) | k.compile("adam", "binary_crossentropy", "accuracy")
model | k.fit(train, epochs=epochs, verbose=1) | k.save_model("build/demo.keras")
print("On the test reviews:", k.evaluate(model, test))

reviews = ["A wonderful film: I loved it from start to end.", "Boring, awful, and a waste of an evening."]
print(k.load_model("build/demo.keras") | k.classify(reviews))
