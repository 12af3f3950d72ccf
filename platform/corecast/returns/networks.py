"""NN1 to NN5. All the seeds and settings of a network train together, as one stack of weights."""

import os
from itertools import pairwise, product
from typing import Any

os.environ.setdefault("PJRT_NPROC", "1")  # a worker has one core, and its sums then repeat to the last bit

import jax
import numpy as np
import optax

from corecast.learning.storage import storable
from corecast.returns.task import Task, TunedModel

WIDTHS = (32, 16, 8, 4, 2)
PADDING = 64  # inputs are padded to a multiple of this, so that one compilation serves most years
NORMING_ROWS = 2048
ADAM = optax.scale_by_adam()

Array = Any  # NumPy's or JAX's
Layers = list[dict[str, Array]]  # each array's first axis runs over the networks


@storable
class _Networks:
    frozen: Layers
    level: float
    spread: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.level + self.spread * _forward(self.frozen, x).mean(axis=0)


def network(depth: int, task: Task) -> TunedModel:
    """Train an ensemble of networks with `depth` hidden layers.

    Each seed stops early by itself. The setting whose seeds do best on average is kept.
    """
    grid, (x, y, _) = task.grid, task.train
    settings = list(product(grid.network_penalties, grid.network_rates))
    penalties, rates = np.repeat(np.array(settings, np.float32), grid.seeds, axis=0).T
    random, level, spread = np.random.default_rng(0), y.mean(), y.std() or 1.0
    target, padding = ((y - level) / spread).astype(np.float32), -x.shape[1] % PADDING
    layers = _initial(random, (x.shape[1], *WIDTHS[:depth], 1), len(rates), padding)
    state, norming = ADAM.init(layers), x[random.choice(len(x), NORMING_ROWS)]
    batch = min(grid.batch, len(x))

    kept: Layers = []
    forecasts = np.zeros((len(rates), len(task.valid.y)))
    losses, waited = np.full(len(rates), np.inf), np.zeros(len(rates))
    for _ in range(grid.epochs):
        order = random.permutation(len(x))[: grid.epoch_rows]
        for rows in order[: len(order) // batch * batch].reshape(-1, batch):
            inputs = np.pad(x[rows], ((0, 0), (0, padding)))
            layers, state = _step(layers, state, inputs, target[rows], penalties, rates)
        frozen = _fold_batch_norm(layers, norming)
        latest = level + spread * _forward(frozen, task.valid.x)
        loss = task.valid.loss(latest.T)
        gained = (loss < losses) & (waited < grid.patience)
        losses[gained], forecasts[gained], waited = loss[gained], latest[gained], (waited + 1) * ~gained
        kept = kept or frozen
        for old, new in zip(jax.tree.leaves(kept), jax.tree.leaves(frozen), strict=True):
            old[gained] = new[gained]
        if waited.min() >= grid.patience:
            break

    losses = task.valid.loss(forecasts.reshape(len(settings), grid.seeds, -1).mean(axis=1).T)
    chosen = int(losses.argmin())
    seeds = jax.tree.map(lambda stack: stack[chosen * grid.seeds :][: grid.seeds].copy(), kept)
    return TunedModel(
        _Networks(seeds, level, spread),
        float(losses[chosen]),
        "L1 {}, rate {}".format(*settings[chosen]),
    )


def _initial(random: np.random.Generator, widths: tuple[int, ...], count: int, padding: int) -> Layers:
    """Random starting weights for `count` networks.

    The output starts near zero, which is close to the truth about returns.
    """
    layers = [
        {
            "weights": random.normal(0, inputs**-0.5 if units > 1 else 0.01, (count, inputs, units)),
            "bias": np.zeros((count, 1, units)),
        }
        for inputs, units in pairwise(widths)
    ]
    layers[0]["weights"] = np.pad(layers[0]["weights"], ((0, 0), (0, padding), (0, 0)))
    return jax.tree.map(np.float32, layers)


def _dense(layer: dict[str, Array], inputs: Array) -> Array:
    weights = layer["weights"]
    if inputs.ndim == 3:
        return inputs @ weights + layer["bias"]
    # The first layer's inputs are the same for every network, so one wide product serves them all.
    together = inputs @ weights.transpose(1, 0, 2).reshape(inputs.shape[1], -1)
    return together.reshape(len(inputs), len(weights), -1).transpose(1, 0, 2) + layer["bias"]


def _moments(units: Array) -> tuple[Array, Array]:
    return units.mean(axis=1, keepdims=True), (units.var(axis=1, keepdims=True) + 1e-3) ** 0.5


@jax.jit
def _step(
    layers: Layers, state: Any, x: Array, y: Array, penalties: Array, rates: Array
) -> tuple[Layers, Any]:
    def loss(layers: Layers) -> Array:
        units = x
        for layer in layers[:-1]:
            units = jax.nn.relu(_dense(layer, units))
            mean, spread = _moments(units)
            units = (units - mean) / spread
        errors = _dense(layers[-1], units)[..., 0] - y
        sizes = sum(abs(layer["weights"]).sum(axis=(1, 2)) for layer in layers)
        return ((errors**2).mean(axis=1) + penalties * sizes).sum()

    moves, state = ADAM.update(jax.grad(loss)(layers), state)
    return jax.tree.map(lambda now, move: now - rates[:, None, None] * move, layers, moves), state


def _fold_batch_norm(layers: Layers, x: np.ndarray) -> Layers:
    """NumPy weights with batch normalisation folded in, at the moments of these training rows."""
    frozen = jax.tree.map(np.array, layers)
    frozen[0]["weights"] = frozen[0]["weights"][:, : x.shape[1]]
    for layer, following in pairwise(frozen):
        x = _dense(layer, x).clip(0)
        mean, spread = _moments(x)
        following["bias"] -= (mean / spread) @ following["weights"]
        following["weights"] /= spread.transpose(0, 2, 1)
    return frozen


def _forward(frozen: Layers, x: np.ndarray) -> np.ndarray:
    for layer in frozen[:-1]:
        x = _dense(layer, x)
        np.maximum(x, 0, out=x)
    return _dense(frozen[-1], x)[..., 0]
