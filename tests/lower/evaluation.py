"""What the programs of `random_programs` mean, in NumPy: one operator after another."""

import numpy as np


def _slice(x, begin, size):
    return x[tuple(slice(b, None if n < 0 else b + n) for b, n in zip(begin, size, strict=True))]


def _update(x, part, begin):
    x = x.copy()
    begin = np.clip(begin, 0, np.subtract(x.shape, part.shape))
    _slice(x, begin, part.shape)[...] = part
    return x


FUNCTIONS = {
    "ADD": np.add,
    "CONCATENATION": lambda *parts: np.concatenate(parts),
    "DEQUANTIZE": np.float32,
    "DYNAMIC_UPDATE_SLICE": _update,
    "FULLY_CONNECTED": lambda x, weights, bias: np.atleast_2d(x) @ weights.T + bias,
    "GATHER": lambda x, indices: x[indices],
    "GREATER": np.greater,
    "LESS": np.less,
    "LOGISTIC": lambda x: 1 / (1 + np.exp(-x)),
    "MAXIMUM": np.maximum,
    "MEAN": lambda x, _: x.mean(0, keepdims=True),
    "MUL": np.multiply,
    "NEG": np.negative,
    "RESHAPE": np.reshape,
    "SHAPE": lambda x: np.int32(x.shape),
    "SLICE": _slice,
    "SUB": np.subtract,
    "TANH": np.tanh,
}


class Evaluation:
    """Calling it invokes the model. Variables last from one call to the next."""

    def __init__(self, model):
        self.graphs = model.graphs
        self.variables = {}
        self.initialized = set()

    def __call__(self, inputs, index=0):
        graph = self.graphs[index]
        values = dict(zip(graph.input_tensors(), inputs, strict=True))
        for op in graph.operations:
            outputs = self._apply(op, [values.get(x, x.values) for x in op.inputs])
            values.update(zip(op.outputs, outputs, strict=True))
        return [values.get(y, y.values) for y in graph.output_tensors()]

    def _apply(self, op, inputs):
        options = op.options
        match op.name:
            case "STABLEHLO_COMPOSITE":
                return self(inputs, options["decomposition_subgraph_index"])
            case "IF":
                branch = "then" if inputs[0] else "else"
                return self(inputs[1:], options[f"{branch}_subgraph_index"])
            case "WHILE":
                while self(inputs, options["cond_subgraph_index"])[0]:
                    inputs = self(inputs, options["body_subgraph_index"])
                return inputs
            case "CALL_ONCE":
                if (index := options["init_subgraph_index"]) not in self.initialized:
                    self.initialized.add(index)
                    self([], index)
                return []
            case "VAR_HANDLE":
                return [options["shared_name"]]
            case "READ_VARIABLE":
                return [self.variables[inputs[0]]]
            case "ASSIGN_VARIABLE":
                self.variables[inputs[0]] = inputs[1]
                return []
        return [FUNCTIONS[op.name](*inputs)]
