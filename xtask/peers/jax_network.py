"""Training the network in JAX, on inputs that are already gathered and whitened.

Arguments: inputs, width, depth, components, candidates, batch. Prints seconds a patch.
"""

import sys

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import log_sigmoid, logsumexp, silu
from timing import fastest

PATCHES = 1 << 17

State = tuple[list[Array], list[Array], list[Array]]


def loss(weights: list[Array], x: Array, lower: Array, width: Array, hits: Array) -> Array:
    stream = x @ weights[0]
    for inner, outer in zip(weights[1:-1:2], weights[2:-1:2], strict=True):
        stream = stream + silu(stream @ inner) @ outer
    copies, outputs = jnp.split(stream @ weights[-1], [hits.shape[1]], axis=1)
    logits, means, log_scales = jnp.split(outputs, 3, axis=1)
    sharpness = jnp.exp(-log_scales)
    start = (lower - means) * sharpness
    span = width * sharpness
    log_mass = log_sigmoid(start + span) + log_sigmoid(-start) + jnp.log(-jnp.expm1(-span))
    terms = jnp.hstack([logits + log_mass, jnp.where(hits, copies, -1e4)])
    return (logsumexp(jnp.hstack([logits, copies]), 1) - logsumexp(terms, 1)).mean()


@jax.jit
def step(state: State, x: Array, lower: Array, width: Array, hits: Array) -> State:
    weights, means, squares = state
    gradients = jax.grad(loss)(weights, x, lower, width, hits)
    clip = jnp.minimum(1, 1 / jnp.sqrt(sum((g**2).sum() for g in gradients)))
    means = [0.9 * m + 0.1 * clip * g for m, g in zip(means, gradients, strict=True)]
    squares = [0.99 * v + 0.01 * (clip * g) ** 2 for v, g in zip(squares, gradients, strict=True)]
    moved = zip(weights, means, squares, strict=True)
    return [w - 1e-3 * m / jnp.sqrt(v + 1e-16) for w, m, v in moved], means, squares


def main() -> None:
    inputs, width, depth, components, candidates, batch = map(int, sys.argv[1:])
    key = jax.random.key(0)
    shapes = [(inputs, width), *[(width, width)] * (2 * depth), (width, 3 * components + candidates)]
    weights = [0.3 * jax.random.normal(key, shape) / shape[0] ** 0.5 for shape in shapes]
    zeros = [jnp.zeros(shape) for shape in shapes]
    data = jax.random.normal(key, (batch, inputs)), jax.random.normal(key, (batch, 1)), jnp.ones((batch, 1))
    hits = jax.random.bernoulli(key, 0.1, (batch, candidates))

    def train() -> None:
        state = weights, zeros, zeros
        for _ in range(PATCHES // batch):
            state = step(state, *data, hits)
        state[0][0].block_until_ready()

    print(fastest(train) / PATCHES)


if __name__ == "__main__":
    main()
