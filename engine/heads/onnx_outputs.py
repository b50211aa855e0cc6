"""An exported model's outputs, made from its answers."""

import numpy as np

from engine.common.onnx_builder import OnnxGraph
from engine.data.labels import as_written
from engine.data.target_encoding import TargetEncoding
from engine.heads.head import OnnxOutput


def onnx_outputs(graph: OnnxGraph, encoding: TargetEncoding, answers: str) -> dict[str, OnnxOutput]:
    if not encoding.class_lists:
        return {"prediction": OnnxOutput(answers, (len(encoding.names),))}
    if encoding.pairs:
        labels = [as_written(label) for pair in encoding.pairs for label in pair]
        noes = np.arange(0, len(labels), 2)
        shape: tuple[int, ...] = (len(encoding.pairs),)
        yes, no = graph.constant(noes + 1, np.int64), graph.constant(noes, np.int64)
        chosen = graph.add("Where", graph.add("Greater", answers, 0.5), yes, no)
    else:
        labels, shape = list(encoding.classes), ()
        chosen = graph.add("ArgMax", answers, axis=1, keepdims=0)
    label = graph.add("Gather", graph.constant(labels, object), chosen)
    return {
        "probabilities": OnnxOutput(answers, (len(encoding.outcomes),)),
        "prediction": OnnxOutput(label, shape, is_text=True),
    }
