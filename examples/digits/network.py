"""A small convolutional classifier and its training by back-propagation, in NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Convolution:
    """Without padding. The weights are [outputs, height, width, inputs], as in a .tflite file."""

    weights: Array
    bias: Array
    stride: int
    relu: bool

    @classmethod
    def random(
        cls, rng: np.random.Generator, inputs: int, outputs: int, size: int, stride: int, relu: bool
    ) -> "Convolution":
        weights = rng.normal(0, (2 / (size * size * inputs)) ** 0.5, (outputs, size, size, inputs))
        return cls(weights.astype(np.float32), np.zeros(outputs, np.float32), stride, relu)

    def patches(self, x: Array) -> Array:
        size = self.weights.shape[1]
        windows = sliding_window_view(x, (size, size), (1, 2))[:, :: self.stride, :: self.stride]
        return windows.transpose(0, 1, 2, 4, 5, 3)

    def forward(self, x: Array) -> Array:
        y: Array = np.tensordot(self.patches(x), self.weights, ([3, 4, 5], [1, 2, 3])) + self.bias
        return y.clip(0) if self.relu else y

    def backward(self, x: Array, y: Array, dy: Array) -> tuple[Array, Array, Array]:
        """The gradients of the input, the weights and the bias, from that of the output."""
        dy = dy * (y > 0) if self.relu else dy
        dx = np.zeros_like(x)
        for row, column in np.ndindex(*self.weights.shape[1:3]):
            reached = dx[:, row :: self.stride, column :: self.stride]
            reached[:, : y.shape[1], : y.shape[2]] += np.tensordot(
                dy, self.weights[:, row, column], 1
            )
        return dx, np.tensordot(dy, self.patches(x), ([0, 1, 2], [0, 1, 2])), dy.sum((0, 1, 2))


def activations(layers: list[Convolution], images: Array) -> list[Array]:
    """The images, followed by the output of each layer."""
    values = [images]
    for layer in layers:
        values.append(layer.forward(values[-1]))
    return values


def gradients(layers: list[Convolution], images: Array, labels: Array) -> list[Array]:
    """Of the mean cross-entropy, for each layer's weights and bias in turn."""
    values = activations(layers, images)
    odds = np.exp(values[-1] - values[-1].max(-1, keepdims=True))
    error = odds / odds.sum(-1, keepdims=True)
    error[np.arange(len(labels)), 0, 0, labels] -= 1
    error /= len(labels)
    found: list[Array] = []
    for i in reversed(range(len(layers))):
        error, weights, bias = layers[i].backward(values[i], values[i + 1], error)
        found[:0] = weights, bias
    return found


class Adam:
    def __init__(self, layers: list[Convolution]) -> None:
        self.parameters = [array for layer in layers for array in (layer.weights, layer.bias)]
        self.means = [np.zeros_like(array) for array in self.parameters]
        self.squares = [np.zeros_like(array) for array in self.parameters]
        self.steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        states = zip(self.parameters, self.means, self.squares, gradients, strict=True)
        for parameter, mean, square, gradient in states:
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)
