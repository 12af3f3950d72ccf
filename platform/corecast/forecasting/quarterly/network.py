"""A small neural network that gives a predictive distribution for each of the next four sums of quarters.

Its median is a weighted sum of a few of the company's own amounts, the `terms`, with weights that it draws
from all the features. So it decides how much of a jump will last, and carries one of any size in proportion.
It is in numpy, as it must run where JAX is absent, and is too small to gain from it.
"""

from itertools import pairwise
from math import prod

import numpy as np

from corecast.forecasting.quarterly.history import STEPS
from corecast.learning.storage import storable

TAILS = np.array([0.025, 0.1, 0.25, 0.25, 0.1, 0.025], np.float32)  # the chance beyond each quantile
SIDES = np.array([-1, -1, -1, 1, 1, 1], np.float32)
FIRST_REACH = np.array([2.5, 0.9, 0.35, 0.35, 0.8, 1.8], np.float32)  # from the median, before training
WIDEST = 7 * FIRST_REACH  # of a forecast, however odd the company. Training diverges if it is held to this.
HIDDEN = (64, 32)
EPOCHS, BATCH, FEWEST_UPDATES, MOST_UPDATES = 15, 128, 300, 3000
RATE, DECAY = 0.005, 1.2
SMOOTH = 0.05  # the absolute error is rounded off within this of zero
RANGE_WEIGHT = 0.15  # of each quantile's loss, beside the median's


@storable
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def predict(self, inputs: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The median by row and step; and by row, step and tail, how far each quantile lies from it."""
        medians, reaches = _distribution(self._layers(inputs)[-1], terms)
        return medians, np.minimum(reaches, WIDEST)

    def effects(self, inputs: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each input and each term adds to the last step's median: its value times the slope there."""
        *layers, outputs = self._layers(inputs)
        slopes = np.zeros((len(inputs), len(STEPS), outputs.shape[1] // len(STEPS)))
        slopes[:, -1, len(TAILS) :] = terms
        through_inputs = self._backwards(layers, slopes.reshape(outputs.shape))[0] @ self.weights[0].T
        return inputs * through_inputs, terms * outputs[:, -terms.shape[1] :]

    def _layers(self, inputs: np.ndarray) -> list[np.ndarray]:
        layers = [inputs]
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            layers.append(np.maximum(layers[-1] @ weights + biases, 0))
        return [*layers, layers[-1] @ self.weights[-1] + self.biases[-1]]

    def _backwards(self, layers: list[np.ndarray], slopes: np.ndarray) -> list[np.ndarray]:
        """Carry slopes on the outputs back to what each layer of weights gives."""
        found = [slopes]
        for layer, weights in zip(layers[:0:-1], self.weights[:0:-1], strict=True):
            found.insert(0, (found[0] @ weights.T) * (layer > 0))
        return found


def train(
    inputs: np.ndarray, terms: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, seed: int
) -> Network:
    """Minimise the absolute error of the medians and the pinball loss of the quantiles, with AdamW.

    `outcomes` has a column a step, with NaN where one is unknown.
    """
    random, one = np.random.default_rng(seed), np.float32(1)
    sizes = [inputs.shape[1], *HIDDEN, len(STEPS) * (len(TAILS) + terms.shape[1])]
    parameters, network = _blank(sizes)
    for each in network.weights:
        each += random.standard_normal(each.shape, np.float32) * np.float32(0.5 / len(each)) ** 0.5
    network.weights[-1] *= 0.1
    counts = np.isfinite(outcomes) * (weights / weights.mean() / BATCH)[:, None]
    data = [
        np.ascontiguousarray(each, np.float32) for each in (inputs, terms, np.nan_to_num(outcomes), counts)
    ]
    dropout = _dropout(len(inputs))
    masks = (random.random((BATCH + 997, inputs.shape[1])) > dropout) * (one / (1 - dropout))
    gradient, by_layer = _blank(sizes)
    mean, square = np.zeros_like(gradient), np.zeros_like(gradient)
    updates = min(max(EPOCHS * len(inputs) // BATCH, FEWEST_UPDATES), MOST_UPDATES)
    for update, batch in enumerate(random.integers(len(inputs), size=(updates, BATCH)), 1):
        seen, amounts, actual, count = (each.take(batch, axis=0) for each in data)
        *layers, outputs = network._layers(seen * masks[update % 997 :][:BATCH])
        slopes = network._backwards(layers, _loss_slopes(outputs, amounts, actual, count))
        for n, (layer, each) in enumerate(zip(layers, slopes, strict=True)):
            np.matmul(layer.T, each, out=by_layer.weights[n])
            each.sum(axis=0, out=by_layer.biases[n])
        rate = RATE * min(update / 30, 1) * (1 - update / updates)
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        parameters -= rate * (1 - 0.99**update) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
        parameters[: -sum(sizes[1:])] *= 1 - rate * DECAY  # all but the biases
    return network


def _blank(sizes: list[int]) -> tuple[np.ndarray, Network]:
    """A vector of zeros, and a network whose weights and then biases are views of it."""
    shapes = list(pairwise(sizes))
    ends = np.cumsum([*map(prod, shapes), *sizes[1:]])
    flat = np.zeros(ends[-1], np.float32)
    parts = np.split(flat, ends[:-1])
    return flat, Network(list(map(np.reshape, parts, shapes)), parts[len(shapes) :])


def _dropout(reports: int) -> float:
    """The share of inputs that each update hides. The best was 0.55 on 2,700 reports, and 0.35 on 8,000."""
    return float(np.clip(0.35 * (8000 / reports) ** 0.4, 0.2, 0.55))


def _distribution(outputs: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    by_step = outputs.reshape(len(outputs), len(STEPS), len(TAILS) + terms.shape[1])
    medians = (by_step[:, :, len(TAILS) :] @ terms[:, :, None])[:, :, 0]
    return medians, FIRST_REACH * np.exp(by_step[:, :, : len(TAILS)].clip(-5, 5))


def _loss_slopes(
    outputs: np.ndarray, terms: np.ndarray, outcomes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The loss's slope on each output. A quantile's is on its log reach, so all companies count alike."""
    medians, reaches = _distribution(outputs, terms)
    misses = (outcomes - medians)[:, :, None]
    on_reaches = (TAILS - (SIDES * misses > reaches)) * (RANGE_WEIGHT / np.sqrt(TAILS * (1 - TAILS)))
    on_weights = (-misses / SMOOTH).clip(-1, 1) * terms[:, None, :]
    return np.asarray(np.concatenate([on_reaches, on_weights], axis=2) * counts[:, :, None]).reshape(
        outputs.shape
    )
