"""Reading a folder of the transformers or sentence-transformers libraries into our own terms."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.refusals import Refusal
from pykeras3r._pretrained import hub
from pykeras3r._pretrained.transformer import DISTANCES, POSITIONS, WORDS, Transformer

POOLINGS = ("mean", "cls", "max")
_PARTS = ("heads", "attended", "first_norm", "up", "down", "second_norm")


class _Family(NamedTuple):
    block: str
    parts: str  # their names in the order of `_PARTS`; commas join the queries, keys and values
    first_position: int = 0


_ENDS = " intermediate.dense output.dense output.LayerNorm"
_BERT = _Family(
    "encoder.layer",
    "attention.self.query,attention.self.key,attention.self.value attention.output.dense "
    f"attention.output.LayerNorm{_ENDS}",
)
_FAMILIES = {
    "bert": _BERT,
    "roberta": _BERT._replace(first_position=2),
    "xlm-roberta": _BERT._replace(first_position=2),
    "distilbert": _Family(
        "transformer.layer",
        "attention.q_lin,attention.k_lin,attention.v_lin attention.out_lin sa_layer_norm ffn.lin1 ffn.lin2 "
        "output_layer_norm",
    ),
    "mpnet": _Family(
        "encoder.layer",
        f"attention.attn.q,attention.attn.k,attention.attn.v attention.attn.o attention.LayerNorm{_ENDS}",
        first_position=2,
    ),
}


class Checkpoint(NamedTuple):
    transformer: Transformer
    weights: dict[str, np.ndarray]
    tokenizer: bytes
    settings: dict[str, Any]  # how its makers use it, and its licence


def read_checkpoint(folder: Path) -> Checkpoint:
    if absent := [name for name in hub.NEEDED if not (folder / name).is_file()]:
        raise Refusal(f"lacks {listing(absent)}. Save it with `save_pretrained`, or choose another encoder.")
    config, own = _json(folder / "config.json"), _json(folder / "sentence_bert_config.json")
    if (kind := config.get("model_type")) not in _FAMILIES:
        raise Refusal(f"is of the type {kind!r}. Choose an encoder of one of {listing(_FAMILIES)}.")
    activation = config.get("hidden_act", config.get("activation"))
    if (activation, config.get("position_embedding_type", "absolute")) != ("gelu", "absolute"):
        raise Refusal("is a variant without GELU or without absolute positions. Choose another encoder.")
    depth = config.get("num_hidden_layers") or config["n_layers"]
    weights = _weights(folder / hub.WEIGHTS, _FAMILIES[kind], depth)
    window = own.get("max_seq_length") or _json(folder / "tokenizer_config.json").get("model_max_length")
    weights[POSITIONS] = weights[POSITIONS][: int(min(window or np.inf, len(weights[POSITIONS])))]
    transformer = Transformer(
        vocabulary=len(weights[WORDS]),
        window=len(weights[POSITIONS]),
        width=weights[WORDS].shape[1],
        inner_width=len(weights["0.up.bias"]),
        depth=depth,
        heads=config.get("num_attention_heads") or config["n_heads"],
        epsilon=float(config.get("layer_norm_eps", 1e-12)),
        has_distances=DISTANCES in weights,
    )
    settings = _pooling(folder) | _card(folder) | {"lowers": bool(own.get("do_lower_case"))}
    return Checkpoint(transformer, weights, (folder / hub.TOKENIZER).read_bytes(), settings)


def _weights(path: Path, family: _Family, depth: int) -> dict[str, np.ndarray]:
    import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        # A model with a head has its family's name in front, and old ones name a norm's weights in Greek.
        names = {re.sub(r"^\w+\.(?=embeddings|encoder|transformer)", "", name): name for name in file.keys()}  # noqa: SIM118
        names = {old.replace(".gamma", ".weight").replace(".beta", ".bias"): names[old] for old in names}

        def read(name: str) -> np.ndarray:
            return file.get_tensor(names[name]).astype(np.float32, copy=False)

        positions = read("embeddings.position_embeddings.weight")[family.first_position :]
        if (name := "embeddings.token_type_embeddings.weight") in names:
            positions = positions + read(name)[0]  # a lone text is all of the first type
        weights = {WORDS: read("embeddings.word_embeddings.weight"), POSITIONS: positions}
        if (name := "encoder.relative_attention_bias.weight") in names:
            weights[DISTANCES] = read(name)
        sources = {"embedded": ["embeddings.LayerNorm"]} | {
            f"{block}.{ours}": [f"{family.block}.{block}.{each}" for each in theirs.split(",")]
            for block in range(min(depth, len(names)))
            for ours, theirs in zip(_PARTS, family.parts.split(), strict=True)
        }
        for ours, parts in sources.items():
            weights[f"{ours}.kernel"] = np.concatenate([read(f"{part}.weight") for part in parts])
            weights[f"{ours}.bias"] = np.concatenate([read(f"{part}.bias") for part in parts])
    return weights


def _pooling(folder: Path) -> dict[str, Any]:
    """A bare transformer gets the mean of its tokens, as in sentence-transformers."""
    modules = [module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")]
    if others := set(modules) - {"Transformer", "Pooling", "Normalize"}:
        raise Refusal(f"ends in the modules {listing(sorted(others))}, which are not supported.")
    config = _json(folder / "1_Pooling" / "config.json")
    flags = [name for name, is_on in config.items() if name.startswith("pooling_mode_") and is_on]
    modes = [re.sub("^pooling_mode_|_tokens?$", "", name) for name in flags] or config.get(
        "pooling_mode", "mean"
    )
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in POOLINGS or not config.get("include_prompt", True):
        raise Refusal(f"pools its tokens by {mode!r}, or without its prefix. Use one of {listing(POOLINGS)}.")
    return {"pooling": mode, "normalizes": "Normalize" in modules}


def _card(folder: Path) -> dict[str, Any]:
    card = (folder / hub.CARD).read_text("utf-8", "replace") if (folder / hub.CARD).is_file() else ""
    licence = re.search(r"""^license: *["']?([\w.+-]+)""", card, re.MULTILINE)
    config = _json(folder / "config_sentence_transformers.json")
    prefix = config.get("prompts", {}).get(config.get("default_prompt_name"))
    # The E5 family says so only in its model card.
    prefix = prefix or "query: " * ('"query: "' in card and '"passage: "' in card)
    return {"prefix": prefix, "licence": licence and licence[1]}


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
