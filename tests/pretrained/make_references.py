"""Saves a small random model of each architecture in the working folder, and sentence-transformers' vectors.

It has a process of its own, so that the tests can show that nothing else needs PyTorch.
"""

import json
import string
import sys

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer, models
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordPiece

# How each is saved: bare, with a head, or with its pooling.
KINDS = {"bert": "cls", "distilbert": "head", "roberta": "bare", "xlm-roberta": "max", "mpnet": "mean"}
TOKENS = ["<s>", "<pad>", "</s>", "<unk>", *(lead + c for lead in ("", "##") for c in string.ascii_lowercase)]


def tokenizer():
    made = Tokenizer(WordPiece({token: at for at, token in enumerate(TOKENS)}, unk_token="<unk>"))
    made.normalizer, made.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    made.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=made, pad_token="<pad>", model_max_length=200
    )


def save(kind, form):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": len(TOKENS)}
    sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 24, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(kind, **sizes)
    model = (transformers.AutoModelForMaskedLM if form == "head" else transformers.AutoModel).from_config(
        config
    )
    for weight in model.parameters():
        weight.data += 0.3 * torch.randn_like(weight)
    model.to(torch.bfloat16 if form == "bare" else torch.float32).save_pretrained(kind)
    tokenizer().save_pretrained(kind)
    if form not in ("head", "bare"):
        modules = [models.Transformer(kind), models.Pooling(16, form), models.Normalize()]
        prompts = {"prompts": {"sort": "sort: "}, "default_prompt_name": "sort"} if form == "mean" else {}
        SentenceTransformer(modules=modules[: 3 - (form == "max")], **prompts).save(
            kind, create_model_card=False
        )


torch.manual_seed(0)
texts, *hub_names = json.loads(sys.argv[1]), *sys.argv[2:]
for kind, form in KINDS.items():
    save(kind, form)
vectors = {name: SentenceTransformer(name).float().encode(texts) for name in (*KINDS, *hub_names)}
np.savez("vectors.npz", **{name.rpartition("/")[2]: found for name, found in vectors.items()})
