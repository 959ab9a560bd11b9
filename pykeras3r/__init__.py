"""Text classification on Keras 3, with one model file for Python and R.

This is the one list of public names. Everything else is private.
"""

from typing import TYPE_CHECKING

from pykeras3r._core import lazy

if TYPE_CHECKING:
    from pykeras3r._classifier import (
        choose_threshold,
        cross_validate,
        explain_text,
        text_classifier,
        top_features,
    )
    from pykeras3r._data.cache import dataset_cache
    from pykeras3r._data.convert import as_tf_dataset, to_pandas
    from pykeras3r._data.corpora.imdb import text_dataset_imdb
    from pykeras3r._data.corpora.imdb_ids import dataset_imdb, dataset_imdb_word_index
    from pykeras3r._data.corpora.sample import text_dataset_sample
    from pykeras3r._data.dataset import Dataset as Dataset
    from pykeras3r._data.directory import text_dataset_from_directory
    from pykeras3r._data.files import text_dataset_from_file, text_line_dataset
    from pykeras3r._data.mapping import dataset_filter, dataset_map
    from pykeras3r._data.memory import tensor_slices_dataset, text_dataset
    from pykeras3r._data.splits import split_dataset
    from pykeras3r._data.verbs import (
        dataset_batch,
        dataset_concatenate,
        dataset_padded_batch,
        dataset_prefetch,
        dataset_shuffle,
        dataset_skip,
        dataset_take,
    )
    from pykeras3r._model.backend import set_random_seed, use_backend
    from pykeras3r._model.building.functional import keras_input, keras_model, op_expand_dims
    from pykeras3r._model.building.sequential import keras_model_sequential
    from pykeras3r._model.catalog.callbacks import (
        callback_backup_and_restore,
        callback_csv_logger,
        callback_early_stopping,
        callback_lambda,
        callback_learning_rate_scheduler,
        callback_model_checkpoint,
        callback_reduce_lr_on_plateau,
        callback_terminate_on_nan,
    )
    from pykeras3r._model.catalog.layers import (
        layer_activation,
        layer_activation_leaky_relu,
        layer_activation_relu,
        layer_add,
        layer_average,
        layer_batch_normalization,
        layer_concatenate,
        layer_dense,
        layer_dropout,
        layer_embedding,
        layer_flatten,
        layer_gaussian_dropout,
        layer_gaussian_noise,
        layer_layer_normalization,
        layer_maximum,
        layer_minimum,
        layer_multiply,
        layer_reshape,
        layer_spatial_dropout_1d,
        layer_subtract,
        layer_unit_normalization,
    )
    from pykeras3r._model.catalog.losses import (
        loss_binary_crossentropy,
        loss_binary_focal_crossentropy,
        loss_categorical_crossentropy,
        loss_hinge,
        loss_mean_squared_error,
        loss_sparse_categorical_crossentropy,
        regularizer_l1,
        regularizer_l1_l2,
        regularizer_l2,
    )
    from pykeras3r._model.catalog.metrics import (
        metric_auc,
        metric_binary_accuracy,
        metric_categorical_accuracy,
        metric_f1_score,
        metric_precision,
        metric_recall,
        metric_sparse_categorical_accuracy,
        metric_sparse_top_k_categorical_accuracy,
    )
    from pykeras3r._model.catalog.optimizers import (
        learning_rate_schedule_cosine_decay,
        learning_rate_schedule_exponential_decay,
        optimizer_adagrad,
        optimizer_adam,
        optimizer_adam_w,
        optimizer_nadam,
        optimizer_rmsprop,
        optimizer_sgd,
    )
    from pykeras3r._model.catalog.sequence_layers import (
        layer_additive_attention,
        layer_attention,
        layer_average_pooling_1d,
        layer_bidirectional,
        layer_conv_1d,
        layer_global_average_pooling_1d,
        layer_global_max_pooling_1d,
        layer_gru,
        layer_lstm,
        layer_max_pooling_1d,
        layer_multi_head_attention,
        layer_separable_conv_1d,
        layer_simple_rnn,
        layer_time_distributed,
    )
    from pykeras3r._model.export.savedmodel import export_savedmodel
    from pykeras3r._model.files.loading import load_model
    from pykeras3r._model.files.saving import save_model
    from pykeras3r._model.prediction import classify, predict
    from pykeras3r._model.summary import as_keras_model, count_params, summary
    from pykeras3r._model.text_model import TextModel as TextModel
    from pykeras3r._model.training.history import History as History
    from pykeras3r._model.training.verbs import compile, evaluate, fit
    from pykeras3r._pipe import Step as Step
    from pykeras3r._report import classification_report, confusion_matrix, plot, text_stats
    from pykeras3r._text.cleaning import (
        text_lower,
        text_replace,
        text_strip_accents,
        text_strip_html,
        text_strip_punctuation,
        text_truncate,
    )
    from pykeras3r._text.sequences import layer_bag_of_words, pad_sequences
    from pykeras3r._text.vectorizer import Vectorizer as Vectorizer
    from pykeras3r._text.verbs import (
        adapt,
        decode_tokens,
        get_vocabulary,
        layer_text_vectorization,
        set_vocabulary,
        text_vectorization,
    )

__version__ = "0.1.0"

__all__ = [
    # read
    "text_dataset_from_directory",
    "text_dataset",
    "tensor_slices_dataset",
    "text_dataset_imdb",
    "dataset_imdb",
    "dataset_imdb_word_index",
    "text_dataset_sample",
    "text_dataset_from_file",
    "text_line_dataset",
    # datasets
    "dataset_map",
    "dataset_filter",
    "dataset_batch",
    "dataset_padded_batch",
    "dataset_shuffle",
    "dataset_concatenate",
    "dataset_take",
    "dataset_skip",
    "dataset_prefetch",
    "dataset_cache",
    "split_dataset",
    "as_tf_dataset",
    "to_pandas",
    # cleaning
    "text_lower",
    "text_replace",
    "text_strip_punctuation",
    "text_strip_html",
    "text_strip_accents",
    "text_truncate",
    # vectorizing
    "layer_text_vectorization",
    "text_vectorization",
    "adapt",
    "get_vocabulary",
    "set_vocabulary",
    "decode_tokens",
    "pad_sequences",
    "layer_bag_of_words",
    # networks
    "keras_input",
    "keras_model",
    "op_expand_dims",
    "keras_model_sequential",
    "count_params",
    "summary",
    "as_keras_model",
    "layer_dense",
    "layer_embedding",
    "layer_activation",
    "layer_activation_relu",
    "layer_activation_leaky_relu",
    "layer_flatten",
    "layer_reshape",
    "layer_batch_normalization",
    "layer_layer_normalization",
    "layer_unit_normalization",
    "layer_dropout",
    "layer_spatial_dropout_1d",
    "layer_gaussian_dropout",
    "layer_gaussian_noise",
    "layer_concatenate",
    "layer_add",
    "layer_average",
    "layer_maximum",
    "layer_minimum",
    "layer_multiply",
    "layer_subtract",
    "layer_conv_1d",
    "layer_separable_conv_1d",
    "layer_max_pooling_1d",
    "layer_average_pooling_1d",
    "layer_global_max_pooling_1d",
    "layer_global_average_pooling_1d",
    "layer_lstm",
    "layer_gru",
    "layer_simple_rnn",
    "layer_bidirectional",
    "layer_time_distributed",
    "layer_attention",
    "layer_additive_attention",
    "layer_multi_head_attention",
    "optimizer_adam",
    "optimizer_adam_w",
    "optimizer_rmsprop",
    "optimizer_sgd",
    "optimizer_adagrad",
    "optimizer_nadam",
    "learning_rate_schedule_cosine_decay",
    "learning_rate_schedule_exponential_decay",
    "loss_binary_crossentropy",
    "loss_binary_focal_crossentropy",
    "loss_categorical_crossentropy",
    "loss_sparse_categorical_crossentropy",
    "loss_hinge",
    "loss_mean_squared_error",
    "regularizer_l1",
    "regularizer_l2",
    "regularizer_l1_l2",
    "metric_binary_accuracy",
    "metric_categorical_accuracy",
    "metric_sparse_categorical_accuracy",
    "metric_sparse_top_k_categorical_accuracy",
    "metric_auc",
    "metric_precision",
    "metric_recall",
    "metric_f1_score",
    "callback_model_checkpoint",
    "callback_early_stopping",
    "callback_reduce_lr_on_plateau",
    "callback_learning_rate_scheduler",
    "callback_csv_logger",
    "callback_backup_and_restore",
    "callback_terminate_on_nan",
    "callback_lambda",
    # training
    "compile",
    "fit",
    "evaluate",
    "predict",
    "classify",
    "set_random_seed",
    "use_backend",
    # files
    "save_model",
    "load_model",
    "export_savedmodel",
    # one call
    "text_classifier",
    "explain_text",
    "top_features",
    "cross_validate",
    "choose_threshold",
    # reports
    "plot",
    "confusion_matrix",
    "classification_report",
    "text_stats",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return lazy.load_name(__name__, name)
