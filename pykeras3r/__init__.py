"""Text classification on Keras 3, with one model file for Python and R.

This is the one list of public names, by family. Each is imported at its first use. Everything else is private.
"""

from typing import TYPE_CHECKING

from pykeras3r._core import lazy

__version__ = "0.1.0"
__path__.append(f"{__path__[0]}/_released")  # for old pickles

# fmt: off
# isort: off
if TYPE_CHECKING:
    # read
    from ._io.folders import text_dataset_from_directory as text_dataset_from_directory
    from ._data.memory import text_dataset as text_dataset
    from ._data.memory import tensor_slices_dataset as tensor_slices_dataset
    from ._io.corpora.imdb import text_dataset_imdb as text_dataset_imdb
    from ._io.corpora.imdb_ids import dataset_imdb as dataset_imdb
    from ._io.corpora.imdb_ids import dataset_imdb_word_index as dataset_imdb_word_index
    from ._io.corpora.sample import text_dataset_sample as text_dataset_sample
    from ._io.datasets import text_dataset_from_file as text_dataset_from_file
    from ._io.lines import text_line_dataset as text_line_dataset

    # datasets
    from ._data.mapping import dataset_map as dataset_map
    from ._data.mapping import dataset_filter as dataset_filter
    from ._data.transforms import dataset_batch as dataset_batch
    from ._data.transforms import dataset_padded_batch as dataset_padded_batch
    from ._data.transforms import dataset_shuffle as dataset_shuffle
    from ._data.transforms import dataset_concatenate as dataset_concatenate
    from ._data.transforms import dataset_take as dataset_take
    from ._data.transforms import dataset_skip as dataset_skip
    from ._data.transforms import dataset_prefetch as dataset_prefetch
    from ._data.cache import dataset_cache as dataset_cache
    from ._data.splits import split_dataset as split_dataset
    from ._data.convert import as_tf_dataset as as_tf_dataset
    from ._data.convert import to_pandas as to_pandas

    # cleaning
    from ._text.cleaning import text_lower as text_lower
    from ._text.cleaning import text_replace as text_replace
    from ._text.cleaning import text_strip_punctuation as text_strip_punctuation
    from ._text.cleaning import text_strip_html as text_strip_html
    from ._text.cleaning import text_strip_accents as text_strip_accents
    from ._text.cleaning import text_truncate as text_truncate

    # vectorizing
    from ._text.vectorization import layer_text_vectorization as layer_text_vectorization
    from ._text.vectorization import text_vectorization as text_vectorization
    from ._verbs.vocabulary import adapt as adapt
    from ._verbs.vocabulary import get_vocabulary as get_vocabulary
    from ._text.vectorization import set_vocabulary as set_vocabulary
    from ._verbs.vocabulary import decode_tokens as decode_tokens
    from ._verbs.word_vectors import word_vectors as word_vectors
    from ._pretrained.loading import text_encoder as text_encoder
    from ._text.sequences import pad_sequences as pad_sequences
    from ._text.sequences import layer_bag_of_words as layer_bag_of_words

    # networks
    from ._keras.building.functional import keras_input as keras_input
    from ._keras.building.functional import keras_model as keras_model
    from ._keras.building.functional import op_expand_dims as op_expand_dims
    from ._keras.building.sequential import keras_model_sequential as keras_model_sequential
    from ._verbs.inspection import count_params as count_params
    from ._verbs.inspection import summary as summary
    from ._verbs.inspection import as_keras_model as as_keras_model
    from ._verbs.weights import get_layer as get_layer
    from ._verbs.weights import get_weights as get_weights
    from ._verbs.weights import set_weights as set_weights
    from ._verbs.weights import freeze_weights as freeze_weights
    from ._verbs.weights import unfreeze_weights as unfreeze_weights
    from ._verbs.weights import clone_model as clone_model
    from ._keras.catalog.layers import layer_dense as layer_dense
    from ._keras.catalog.layers import layer_embedding as layer_embedding
    from ._keras.catalog.layers import layer_masking as layer_masking
    from ._keras.catalog.layers import layer_activation as layer_activation
    from ._keras.catalog.layers import layer_activation_relu as layer_activation_relu
    from ._keras.catalog.layers import layer_activation_leaky_relu as layer_activation_leaky_relu
    from ._keras.catalog.layers import layer_flatten as layer_flatten
    from ._keras.catalog.layers import layer_reshape as layer_reshape
    from ._keras.catalog.layers import layer_batch_normalization as layer_batch_normalization
    from ._keras.catalog.layers import layer_layer_normalization as layer_layer_normalization
    from ._keras.catalog.layers import layer_unit_normalization as layer_unit_normalization
    from ._keras.catalog.layers import layer_dropout as layer_dropout
    from ._keras.catalog.layers import layer_spatial_dropout_1d as layer_spatial_dropout_1d
    from ._keras.catalog.layers import layer_gaussian_dropout as layer_gaussian_dropout
    from ._keras.catalog.layers import layer_gaussian_noise as layer_gaussian_noise
    from ._keras.catalog.layers import layer_concatenate as layer_concatenate
    from ._keras.catalog.layers import layer_add as layer_add
    from ._keras.catalog.layers import layer_average as layer_average
    from ._keras.catalog.layers import layer_maximum as layer_maximum
    from ._keras.catalog.layers import layer_minimum as layer_minimum
    from ._keras.catalog.layers import layer_multiply as layer_multiply
    from ._keras.catalog.layers import layer_subtract as layer_subtract
    from ._keras.catalog.sequence_layers import layer_conv_1d as layer_conv_1d
    from ._keras.catalog.sequence_layers import layer_separable_conv_1d as layer_separable_conv_1d
    from ._keras.catalog.sequence_layers import layer_max_pooling_1d as layer_max_pooling_1d
    from ._keras.catalog.sequence_layers import layer_average_pooling_1d as layer_average_pooling_1d
    from ._keras.catalog.sequence_layers import layer_global_max_pooling_1d as layer_global_max_pooling_1d
    from ._keras.catalog.sequence_layers import layer_global_average_pooling_1d as layer_global_average_pooling_1d
    from ._keras.catalog.sequence_layers import layer_lstm as layer_lstm
    from ._keras.catalog.sequence_layers import layer_gru as layer_gru
    from ._keras.catalog.sequence_layers import layer_simple_rnn as layer_simple_rnn
    from ._keras.catalog.sequence_layers import layer_bidirectional as layer_bidirectional
    from ._keras.catalog.sequence_layers import layer_time_distributed as layer_time_distributed
    from ._keras.catalog.sequence_layers import layer_attention as layer_attention
    from ._keras.catalog.sequence_layers import layer_additive_attention as layer_additive_attention
    from ._keras.catalog.sequence_layers import layer_multi_head_attention as layer_multi_head_attention
    from ._keras.catalog.short_forms import layer_input as layer_input
    from ._keras.catalog.short_forms import bidirectional as bidirectional
    from ._keras.catalog.short_forms import time_distributed as time_distributed
    from ._keras.catalog.short_forms import shape as shape
    from ._keras.catalog.optimizers import optimizer_adam as optimizer_adam
    from ._keras.catalog.optimizers import optimizer_adam_w as optimizer_adam_w
    from ._keras.catalog.optimizers import optimizer_rmsprop as optimizer_rmsprop
    from ._keras.catalog.optimizers import optimizer_sgd as optimizer_sgd
    from ._keras.catalog.optimizers import optimizer_adagrad as optimizer_adagrad
    from ._keras.catalog.optimizers import optimizer_nadam as optimizer_nadam
    from ._keras.catalog.optimizers import learning_rate_schedule_cosine_decay as learning_rate_schedule_cosine_decay
    from ._keras.catalog.optimizers import learning_rate_schedule_exponential_decay as learning_rate_schedule_exponential_decay
    from ._keras.catalog.losses import loss_binary_crossentropy as loss_binary_crossentropy
    from ._keras.catalog.losses import loss_binary_focal_crossentropy as loss_binary_focal_crossentropy
    from ._keras.catalog.losses import loss_categorical_crossentropy as loss_categorical_crossentropy
    from ._keras.catalog.losses import loss_sparse_categorical_crossentropy as loss_sparse_categorical_crossentropy
    from ._keras.catalog.losses import loss_hinge as loss_hinge
    from ._keras.catalog.losses import loss_mean_squared_error as loss_mean_squared_error
    from ._keras.catalog.losses import regularizer_l1 as regularizer_l1
    from ._keras.catalog.losses import regularizer_l2 as regularizer_l2
    from ._keras.catalog.losses import regularizer_l1_l2 as regularizer_l1_l2
    from ._keras.catalog.metrics import metric_binary_accuracy as metric_binary_accuracy
    from ._keras.catalog.metrics import metric_categorical_accuracy as metric_categorical_accuracy
    from ._keras.catalog.metrics import metric_sparse_categorical_accuracy as metric_sparse_categorical_accuracy
    from ._keras.catalog.metrics import metric_sparse_top_k_categorical_accuracy as metric_sparse_top_k_categorical_accuracy
    from ._keras.catalog.metrics import metric_auc as metric_auc
    from ._keras.catalog.metrics import metric_precision as metric_precision
    from ._keras.catalog.metrics import metric_recall as metric_recall
    from ._keras.catalog.metrics import metric_f1_score as metric_f1_score
    from ._keras.catalog.metrics import custom_metric as custom_metric
    from ._keras.catalog.callbacks import callback_model_checkpoint as callback_model_checkpoint
    from ._keras.catalog.callbacks import callback_early_stopping as callback_early_stopping
    from ._keras.catalog.callbacks import callback_reduce_lr_on_plateau as callback_reduce_lr_on_plateau
    from ._keras.catalog.callbacks import callback_learning_rate_scheduler as callback_learning_rate_scheduler
    from ._keras.catalog.callbacks import callback_csv_logger as callback_csv_logger
    from ._keras.catalog.callbacks import callback_backup_and_restore as callback_backup_and_restore
    from ._keras.catalog.callbacks import callback_terminate_on_nan as callback_terminate_on_nan
    from ._keras.catalog.callbacks import callback_lambda as callback_lambda

    # training
    from ._verbs.training import compile as compile
    from ._verbs.training import fit as fit
    from ._assess.scores import evaluate as evaluate
    from ._verbs.prediction import predict as predict
    from ._verbs.prediction import classify as classify
    from ._keras.backend import set_random_seed as set_random_seed
    from ._keras.backend import use_backend as use_backend

    # files
    from ._archive.saving import save_model as save_model
    from ._archive.loading import load_model as load_model
    from ._export.savedmodel import export_savedmodel as export_savedmodel

    # one call
    from ._recipes.classifier import text_classifier as text_classifier
    from ._assess.explaining import explain_text as explain_text
    from ._assess.explaining import top_features as top_features
    from ._assess.cross_validation import cross_validate as cross_validate
    from ._assess.threshold import choose_threshold as choose_threshold

    # reports
    from ._assess.reports.plotting import plot as plot
    from ._assess.reports.performance import confusion_matrix as confusion_matrix
    from ._assess.reports.performance import classification_report as classification_report
    from ._assess.reports.statistics import text_stats as text_stats

    # types
    from ._data.dataset import Dataset as Dataset
    from ._core.errors import Error as Error
    from ._model.history import History as History
    from ._pipe import Step as Step
    from ._model.text_model import TextModel as TextModel
    from ._text.vectorizer import Vectorizer as Vectorizer
else:
    __getattr__, __dir__ = lazy.load_name, lazy.functions
