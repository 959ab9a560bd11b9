"""Running a transformer on ONNX Runtime, whose graph is built here from the weights."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper

from pykeras3r._core.environment import with_defaults
from pykeras3r._pretrained.transformer import DISTANCES, POSITIONS, WORDS, Transformer, distance_buckets
from pykeras3r._pretrained.weights import Weights

_PRIVATE = {"ORT_DISABLE_TELEMETRY": "1"}  # it would otherwise report its use to its makers
_FUSED = "com.microsoft"
_EMBEDDED, _ATTENTION_BIAS = "embedded", "attention_bias"


class Runtime:
    """Each call runs on its own thread alone, so callers share the cores."""

    def __init__(self, transformer: Transformer, weights: Weights, blocks: Sequence[int]) -> None:
        self._transformer, self._weights = transformer, weights
        graph = _Graph(transformer, weights)
        states = transformer.hidden_states(graph, _EMBEDDED)
        self._outputs = [states[block] for block in blocks]
        with with_defaults(_PRIVATE):
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.enable_mem_pattern = False  # it would keep a plan for each shape
            content = graph.serialized(self._outputs)
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])

    def hidden_states(self, ids: np.ndarray) -> list[np.ndarray]:
        """Those of each chosen block, for rows of ids without padding."""
        length, read = ids.shape[1], self._weights.floats
        inputs = {_EMBEDDED: read(WORDS, ids) + read(POSITIONS, slice(length))}
        if self._transformer.has_distances:
            inputs[_ATTENTION_BIAS] = (
                read(DISTANCES, distance_buckets(length)).transpose(2, 0, 1)[None].copy()
            )
        return self._session.run(self._outputs, inputs)


class _Graph:
    """The transformer's operations as ONNX nodes. A tensor is its name."""

    def __init__(self, transformer: Transformer, weights: Weights) -> None:
        self._transformer, self._weights = transformer, weights
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [], []), opset_imports=opsets, ir_version=9
        )

    def dense(self, x: str, name: str) -> str:
        kernel, bias = f"{name}.kernel", self._weights.floats(f"{name}.bias")
        if kernel not in self._weights.scales:
            return self._node("Add", self._node("MatMul", x, self._weights.floats(kernel).T)[0], bias)[0]
        levels, scales = self._weights.values[kernel].T, self._weights.scales[kernel].astype(np.float32)
        return self._node("DynamicQuantizeMatMul", x, levels, scales, "", bias, domain=_FUSED)[0]

    def normalize(self, x: str, name: str) -> str:
        scale, bias = (self._weights.floats(f"{name}.{part}") for part in ("kernel", "bias"))
        return self._node("LayerNormalization", x, scale, bias, epsilon=float(self._transformer.epsilon))[0]

    def attend(self, queries_keys_values: str) -> str:
        parts = self._node("Split", queries_keys_values, outputs=3, axis=-1)
        parts += ["", "", _ATTENTION_BIAS] * self._transformer.has_distances
        return self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=self._transformer.heads)[0]

    def gelu(self, x: str) -> str:
        return self._node("Gelu", x, domain=_FUSED)[0]

    def add(self, x: str, y: str) -> str:
        return self._node("Add", x, y)[0]

    def serialized(self, outputs: Sequence[str]) -> bytes:
        graph, shapes = self._model.graph, {_EMBEDDED: ["texts", "tokens", self._transformer.width]}
        if self._transformer.has_distances:
            shapes[_ATTENTION_BIAS] = [1, self._transformer.heads, "tokens", "tokens"]
        graph.input.extend(
            helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, shapes[n]) for n in shapes
        )
        graph.output.extend(helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs)
        return self._model.SerializeToString()

    def _node(
        self, kind: str, *inputs: str | np.ndarray, outputs: int = 1, domain: str = "", **settings: float
    ) -> list[str]:
        graph, names = self._model.graph, []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"weight {len(graph.initializer)}")
            if not isinstance(value, str):
                graph.initializer.append(onnx.numpy_helper.from_array(value, names[-1]))
        results = [f"{kind} {len(graph.node)}.{index}" for index in range(outputs)]
        graph.node.append(helper.make_node(kind, names, results, None, None, domain, None, **settings))
        return results
