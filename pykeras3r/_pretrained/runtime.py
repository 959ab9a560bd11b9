"""Running a transformer on ONNX Runtime, whose graph is built here from the weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import onnx
from onnx import helper

from pykeras3r._core.environment import with_defaults
from pykeras3r._core.threads import in_parallel
from pykeras3r._pretrained.transformer import DISTANCES, POSITIONS, WORDS, Transformer, distance_buckets
from pykeras3r._pretrained.weights import Weights

_PRIVATE = {"ORT_DISABLE_TELEMETRY": "1"}  # it would otherwise report its use to its makers
_FUSED, _GPU, _CPU = "com.microsoft", "CUDAExecutionProvider", "CPUExecutionProvider"
_SLOW_FUSIONS = ["SkipLayerNormFusion"]  # its kernel takes several times as long as the two that it replaces
_EMBEDDED, _ATTENTION_BIAS = "embedded", "attention_bias"
_TOKENS_AT_ONCE = {_CPU: 256, _GPU: 2**14}


class Runtime:
    """Each run has one thread, so texts and callers share the cores."""

    def __init__(self, transformer: Transformer, weights: Weights, blocks: Sequence[int]) -> None:
        with with_defaults(_PRIVATE):
            import onnxruntime

            device = _GPU if _GPU in onnxruntime.get_available_providers() else _CPU
            weights = weights.halved() if device == _GPU else weights  # it has no kernel for 8 bits
            graph = _Graph(transformer, weights)
            states = transformer.hidden_states(graph, _EMBEDDED)
            self._outputs = [states[block] for block in blocks]
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.enable_mem_pattern = False  # it would keep a plan for each shape
            self._session = onnxruntime.InferenceSession(
                graph.serialized(self._outputs), options, [device], disabled_optimizers=_SLOW_FUSIONS
            )
        self._transformer, self._weights = transformer, weights
        # In 8 bits the texts of a batch are rounded together, and would sway each other.
        self._tokens_at_once = 1 if weights.scales else _TOKENS_AT_ONCE[device]

    def map(
        self, function: Callable[[np.ndarray], np.ndarray], windows: Sequence[Sequence[int] | np.ndarray]
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """Batches of equally long windows, each with `function` of its states by window, block and token."""
        by_length = defaultdict(list)
        for row, ids in enumerate(windows):
            by_length[len(ids)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in sorted(by_length.items(), reverse=True)
            for size in [max(self._tokens_at_once // length, 1)]
            for start in range(0, len(rows), size)
        ]
        arrays = (np.array([windows[row] for row in rows]) for rows in batches)
        return zip(batches, in_parallel(lambda ids: function(self._states(ids)), arrays), strict=True)

    def _states(self, ids: np.ndarray) -> np.ndarray:
        length, read = ids.shape[1], self._weights.floats
        inputs = {_EMBEDDED: read(WORDS, ids) + read(POSITIONS, slice(length))}
        if self._transformer.has_distances:
            inputs[_ATTENTION_BIAS] = (
                read(DISTANCES, distance_buckets(length)).transpose(2, 0, 1)[None].copy()
            )
        return np.stack(self._session.run(self._outputs, inputs), 1)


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
