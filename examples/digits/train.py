"""Trains the example digit classifier, and writes it, its labels and a sample picture here.

Needs flatc, and from PyPI: numpy, flatbuffers, pillow, scikit-learn and ai-edge-litert.
README.md credits the data.
"""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from export import export
from network import Adam, Array, Convolution, activations, gradients
from PIL import Image
from sklearn.datasets import load_digits

FOLDER = Path(__file__).resolve().parent
LABELS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
SIZE = 16
HELD_OUT = 360
EPOCHS = 40
BATCH = 32


def picture(digit: Array, size: int) -> Image.Image:
    """Dark ink on white, from the data set's 8x8 counts of inked pixels."""
    grey = np.rint(255 - digit * (255 / 16)).astype(np.uint8)
    return Image.fromarray(grey).resize((size, size), Image.Resampling.BICUBIC)


def jitter(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Turned, moved and shrunk a little, as another hand might have written it."""
    turn = rng.normal(0, 0.12)
    across, down = rng.uniform(0.95, 1.3, 2)
    matrix = np.array([[across, -turn], [turn, down]])
    shift = (np.eye(2) - matrix).sum(1) * SIZE / 2 + rng.normal(0, 0.7, 2)
    affine = np.column_stack([matrix, shift]).ravel().tolist()
    return image.transform(
        image.size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR, fillcolor=255
    )


def to_input(images: list[Image.Image]) -> Array:
    """Scaled to [-1, 1], so that each grey level is one step of int8."""
    return (np.array(images, np.float32)[..., None] - 128) / 128


def train(images: list[Image.Image], labels: Array, rng: np.random.Generator) -> list[Convolution]:
    layers = [
        Convolution.random(rng, 1, 16, size=3, stride=1, relu=True),
        Convolution.random(rng, 16, 32, size=4, stride=2, relu=True),
        Convolution.random(rng, 32, 32, size=3, stride=1, relu=True),
        Convolution.random(rng, 32, len(LABELS), size=4, stride=1, relu=False),
    ]
    optimizer = Adam(layers)
    for epoch in range(EPOCHS):
        inputs = to_input([jitter(image, rng) for image in images])
        for batch in np.array_split(rng.permutation(len(images)), len(images) // BATCH):
            rate = 0.003 * (1 - epoch / EPOCHS)
            optimizer.step(gradients(layers, inputs[batch], labels[batch]), rate)
    return layers


def classify_in_litert(model: bytes, images: list[Image.Image]) -> Array:
    interpreter = Interpreter(model_content=model)
    index = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(index, [len(images), SIZE, SIZE, 1])
    interpreter.allocate_tensors()
    interpreter.set_tensor(index, (to_input(images) * 128).astype(np.int8))
    interpreter.invoke()
    scores = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    return np.asarray(scores.argmax(axis=1))


def main() -> None:
    rng = np.random.default_rng(0)
    digits = load_digits()
    order = rng.permutation(len(digits.target))
    unseen, seen = order[:HELD_OUT], order[HELD_OUT:]
    training, testing = ([picture(digits.images[i], SIZE) for i in part] for part in (seen, unseen))

    layers = train(training, digits.target[seen], rng)
    model = export(layers, to_input(training))
    answers = {
        "float32 in NumPy": activations(layers, to_input(testing))[-1].argmax(-1).ravel(),
        "int8 in LiteRT": classify_in_litert(model, testing),
    }
    for name, answer in answers.items():
        print(f"{name}: {(answer == digits.target[unseen]).sum()} of {HELD_OUT} held-out digits")

    (FOLDER / "digits.tflite").write_bytes(model)
    (FOLDER / "labels.txt").write_text("\n".join(LABELS) + "\n")
    seven = next(i for i in unseen if digits.target[i] == 7)
    picture(digits.images[seven], 128).save(FOLDER / "seven.png")


if __name__ == "__main__":
    main()
