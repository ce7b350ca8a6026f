"""Random models with loops, calls and variables, for an input with any number of rows.

Every value is a `sequence` with as many rows as the input, or one `row`. All stay near -1 to 1.
"""

import numpy as np
from support import Graph, Model, const, feed, result

VARIABLES = ("a", "b")


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


class Scope:
    """A subgraph under construction, with the values that its next node may read."""

    def __init__(self, program, sequences, rows, depth):
        self.program, self.rng, self.depth = program, program.rng, depth
        self.graph = Graph([*sequences, *rows])
        self.sequences, self.rows = list(sequences), list(rows)
        self.index = len(program.graphs)
        program.graphs.append(self.graph)

    def add(self, name, *inputs, dtype="float32", **options):
        return self.graph.add(name, inputs, dtype, **options)

    def sequence(self):
        return pick(self.rng, self.sequences)

    def row(self):
        return pick(self.rng, self.rows)

    def length(self):
        shape = self.add("SHAPE", self.sequence(), dtype="int32", out_type="INT32")
        return self.add("GATHER", shape, const(0), dtype="int32", axis=0)

    def callee(self, sequences=1, rows=1):
        parameters = [self.program.placeholder() for _ in range(sequences + rows)]
        return Scope(self.program, parameters[:sequences], parameters[sequences:], self.depth + 1)

    def grow(self, count):
        kinds = [self.function, self.arithmetic, self.dense, self.mean, self.reshape, self.update]
        if self.depth < self.program.max_depth:
            kinds += [getattr(self, name) for name in self.program.controls]
        if self.program.has_variables:
            kinds += [self.read, self.assign]
        for _ in range(count):
            pick(self.rng, kinds)()

    def function(self):
        values = pick(self.rng, [self.sequences, self.rows])
        values.append(self.add(pick(self.rng, ["TANH", "LOGISTIC", "NEG"]), pick(self.rng, values)))

    def arithmetic(self):
        values = pick(self.rng, [self.sequences, self.rows])
        name = pick(self.rng, ["ADD", "SUB", "MUL", "MAXIMUM"])
        both = self.add(name, pick(self.rng, values), pick(self.rng, values + self.rows))
        values.append(self.add("MUL", both, const(0.5)) if name in ("ADD", "SUB") else both)

    def product(self, x):
        width = self.program.width
        weights = self.rng.uniform(-1, 1, (width, width)) / width
        if self.rng.random() < 0.3:
            weights = self.add("DEQUANTIZE", const(weights, "float16"))
        else:
            weights = const(weights, "float32")
        bias = const(self.rng.uniform(-0.3, 0.3, width), "float32")
        return self.add("FULLY_CONNECTED", x, weights, bias, fused_activation_function="NONE")

    def dense(self):
        values = pick(self.rng, [self.sequences, self.rows])
        values.append(self.product(pick(self.rng, values)))

    def mean(self, x=None):
        self.rows.append(self.add("MEAN", x or self.sequence(), const([0]), keep_dims=True))

    def reshape(self):
        flat = self.add("RESHAPE", self.sequence(), const([-1]))
        shape = self.add("SHAPE", self.sequence(), dtype="int32", out_type="INT32")
        self.sequences.append(self.add("RESHAPE", flat, shape))

    def update(self):
        begin = const([int(self.rng.integers(4)), 0])
        self.sequences.append(self.add("DYNAMIC_UPDATE_SLICE", self.sequence(), self.row(), begin))

    def handle(self, name=None):
        name = name or pick(self.rng, VARIABLES)
        return self.add("VAR_HANDLE", dtype="resource", shared_name=name)

    def read(self):
        row = result("float32", (1, self.program.width))
        self.rows.append(self.graph.add("READ_VARIABLE", [self.handle()], row))

    def assign(self):
        self.graph.add("ASSIGN_VARIABLE", [self.handle(), self.row()], [])

    def function_of_sequence_and_row(self):
        callee = self.callee()
        callee.grow(self.rng.integers(5))
        callee.graph.outputs = [callee.sequences[-1], callee.rows[-1]]
        return callee.index

    def call(self, name, first_inputs, /, **options):
        inputs = [*first_inputs, self.sequence(), self.row()]
        sequence, row = self.graph.add(name, inputs, ["float32"] * 2, **options)
        self.sequences.append(sequence)
        self.rows.append(row)

    def composite(self):
        callee = self.function_of_sequence_and_row()
        for _ in range(self.rng.integers(1, 3)):
            options = {"name": "test.call", "composite_attributes": [0]}
            self.call("STABLEHLO_COMPOSITE", [], decomposition_subgraph_index=callee, **options)

    def branch(self):
        is_long = self.add("GREATER", self.length(), const(4), dtype="bool")
        then, otherwise = (self.function_of_sequence_and_row() for _ in range(2))
        self.call("IF", [is_long], then_subgraph_index=then, else_subgraph_index=otherwise)

    def loop(self):
        """Counts from 0, 1 or 2 up to the length, so a short input takes no step."""
        body = LoopBody(self)
        first = [self.sequence() for _ in range(body.SEQUENCES)]
        first += [self.row() for _ in range(body.ROWS + body.has_history)]
        first += [const(int(self.rng.integers(3))), self.length()]
        condition = Graph([result(x.dtype, x.shape) for x in body.graph.inputs])
        condition.add("LESS", condition.inputs[-2:], "bool")
        self.program.graphs.append(condition)
        last = self.graph.add(
            "WHILE",
            first,
            [x.dtype for x in first],
            cond_subgraph_index=len(self.program.graphs) - 1,
            body_subgraph_index=body.index,
        )
        self.sequences += last[: body.SEQUENCES]
        self.rows += last[body.SEQUENCES :][: body.ROWS]
        if body.has_history:
            self.mean(last[-3])


class LoopBody(Scope):
    """Its state is some sequences and rows, perhaps a history that grows, a counter and a limit."""

    SEQUENCES = ROWS = 3

    def __init__(self, caller):
        program = caller.program
        sequences = [program.placeholder() for _ in range(self.SEQUENCES)]
        rows = [program.placeholder() for _ in range(self.ROWS)]
        super().__init__(program, sequences, rows, caller.depth + 1)
        self.has_history = self.rng.random() < 0.4
        history = [program.placeholder()] * self.has_history
        self.counter, limit = result("int32"), result("int32")
        self.graph.inputs += [*history, self.counter, limit]
        self.next = self.add("ADD", self.counter, const(1), dtype="int32")

        # As a recurrent layer begins.
        element = self.add("GATHER", sequences[0], self.counter, axis=0)
        self.rows.append(self.product(element))
        if self.has_history and self.rng.random() < 0.7:
            self.mean(history[0])
        self.grow(self.rng.integers(8))
        self.graph.outputs = [
            *map(self.next_sequence, sequences),
            *(pick(self.rng, [row, self.row(), self.rows[-1]]) for row in rows),
            *(self.add("CONCATENATION", old, self.row(), axis=0) for old in history),
            self.next,
            limit,
        ]

    def at(self, index, rest):
        first = self.add("RESHAPE", index, const([1]), dtype="int32")
        return self.add("CONCATENATION", first, const([rest]), dtype="int32", axis=0)

    def next_sequence(self, old):
        match self.rng.integers(5):
            case 0:
                return self.sequence()
            case 1:
                new = self.add("DYNAMIC_UPDATE_SLICE", old, self.row(), self.at(self.counter, 0))
            case 2:  # As TensorFlow's converter writes it.
                head = self.add("SLICE", old, const([0, 0]), self.at(self.counter, -1))
                tail = self.add("SLICE", old, self.at(self.next, 0), const([-1, -1]))
                new = self.add("CONCATENATION", head, self.row(), tail, axis=0)
            case _:
                return old
        # Whoever reads the old value after this must not see the new.
        if self.rng.random() < 0.3:
            self.mean(pick(self.rng, [old, new]))
        return new


class RandomProgram:
    """`controls` names the methods of Scope that make subgraphs, which nest to `max_depth`."""

    def __init__(self, rng, controls, max_depth=1, has_variables=False):
        self.rng, self.controls, self.max_depth = rng, controls, max_depth
        self.has_variables = has_variables
        self.width = int(pick(rng, [1, 3, 8, 20, 37]))
        self.graphs = []
        x = feed(self.input(3), signature=(-1, self.width))
        main = Scope(self, [x], [], 0)
        if has_variables:
            main.graph.add("CALL_ONCE", [], [], init_subgraph_index=self.initializer())
        main.mean()
        main.rows.append(const(self.input(1)))
        main.grow(4)
        getattr(main, controls[0])()
        main.grow(4)
        computed = [y for y in main.sequences[1:] + main.rows if y.kind == "result"]
        main.graph.outputs = [y for y in computed[:-1] if rng.random() < 0.6] + computed[-1:]
        self.model = Model(*self.graphs)

    def input(self, rows):
        return self.rng.uniform(-1, 1, (rows, self.width)).astype(np.float32)

    def placeholder(self):
        return result("float32", (1, self.width), signature=(-1, self.width))

    def initializer(self):
        scope = Scope(self, [], [], 0)
        for name in VARIABLES:
            scope.graph.add("ASSIGN_VARIABLE", [scope.handle(name), const(self.input(1))], [])
        return scope.index
