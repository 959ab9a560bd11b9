import numpy as np
import pytest

import pykeras3r as k

# Trains in the folder "whole", and then in "killed", where it dies in the middle of the third file.
KILLED = """
import os, shutil, signal, sys, h5py, pykeras3r as k

def train(folder):
    k.set_random_seed(1)
    data = k.text_dataset_sample()
    vectorizer = k.text_vectorization(200, output_mode="count") | k.adapt(data)
    model = k.keras_model_sequential() | vectorizer | k.layer_dense(1, "sigmoid") | k.compile("adam")
    backup = k.callback_backup_and_restore(folder)
    print(*k.fit(model, data, epochs=4, callbacks=[backup, k.callback_lambda(on_epoch_begin=arm)])["loss"])

def die(*_):
    sys.stdout.flush()
    os.kill(os.getpid(), signal.SIGKILL)

def arm(epoch, logs):
    if epoch == 2 and os.path.exists("killed") and sys.argv[1] == "die":
        h5py.File.close = die

if sys.argv[1] == "die":
    train("whole")
train("killed")
"""


def test_a_run_killed_while_it_writes_a_backup_goes_on_from_the_one_before(run_python, tmp_path):
    run = "import subprocess, sys; assert subprocess.run([sys.executable, '-c', *sys.argv[1:]]).returncode"
    whole = run_python(run, KILLED, "die", cwd=tmp_path).split()
    assert len(whole) == 4
    assert run_python(KILLED, "live", cwd=tmp_path).split() == whole[2:]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("save_freq", "epochs"), [("epoch", [2]), (3, [1, 2])])
def test_a_backup_is_resumed_and_removed_but_other_files_stay(bag_model, sample, tmp_path, save_freq, epochs):
    def train(*callbacks):
        backup = k.callback_backup_and_restore(tmp_path, save_freq)
        return k.fit(model, *sample, epochs=3, steps_per_epoch=4, callbacks=[backup, *callbacks])

    model = bag_model(sample[0])
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ZeroDivisionError):
        train(k.callback_lambda(on_epoch_begin=lambda epoch, _: 1 / (2 - epoch)))
    assert train().epoch == epochs
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_checkpoint_of_weights_that_fails_leaves_the_last_one(bag_model, sample, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full.")

    model, path = bag_model(sample[0]), tmp_path / "last.weights.h5"
    checkpoint = k.callback_model_checkpoint(path, save_weights_only=True)
    k.fit(model, *sample, callbacks=checkpoint)
    saved = k.predict(model, sample[0])
    monkeypatch.setattr(type(model.layers[1]), "save_own_variables", fail)
    with pytest.raises(OSError, match="disk is full"):
        k.fit(model, *sample, callbacks=checkpoint)
    k.as_keras_model(model).load_weights(path)
    np.testing.assert_array_equal(k.predict(model, sample[0]), saved)


def test_callbacks_see_the_network_and_each_batch_of_validation(keras, bag_model, sample):
    class Watcher(keras.callbacks.Callback):
        def on_test_batch_begin(self, batch, logs=None):
            begun.append(batch)

        def on_test_batch_end(self, batch, logs=None):
            losses.append(logs["loss"])

        def on_train_end(self, logs=None):
            assert self.model.layers == model.layers
            assert self.model.get_layer(model.layers[1].name) is model.layers[1]
            assert self.model.output_shape == (None, 1)
            self.model.set_weights([0 * weight for weight in self.model.get_weights()])

    model, begun, losses = bag_model(sample[0]), [], []
    history = k.fit(model, *sample, validation_data=sample, batch_size=300, callbacks=Watcher())
    assert begun == [0, 1, 2]
    assert losses[2:] == history["val_loss"]
    assert (k.predict(model, sample[0]) == 0.5).all()


def test_a_callback_that_evaluates_leaves_the_scores_of_training_alone(bag_model, sample):
    def loss(action):
        k.set_random_seed(0)
        model = bag_model(sample[0])
        callback = k.callback_lambda(on_train_batch_end=lambda *_: action(model))
        return k.fit(model, *sample, steps_per_epoch=3, callbacks=callback)["loss"]

    assert loss(lambda model: k.evaluate(model, *sample)) == loss(id)
