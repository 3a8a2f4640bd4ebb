"""Steps of the network by Shampoo in JAX, on inputs that are ready, and without its eigendecompositions.

Arguments: inputs, width, depth, components, candidates, batch. Prints seconds a patch.
"""

import sys
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import log_sigmoid, logsumexp, silu
from timing import fastest

PATCHES = 1 << 16

Factors = list[tuple[Array, Array]]
State = tuple[list[Array], list[Array], Factors]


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


@partial(jax.jit, static_argnames="takes_sample")
def step(
    state: State, multipliers: Factors, x: Array, lower: Array, width: Array, hits: Array, takes_sample: bool
) -> State:
    weights, means, factors = state
    gradients = jax.grad(loss)(weights, x, lower, width, hits)
    moved: State = [], [], []
    for weight, mean, (rows, columns), (left, right), gradient in zip(
        weights, means, factors, multipliers, gradients, strict=True
    ):
        half = left @ gradient
        whitened = half @ right
        if takes_sample:
            rows, columns = with_sample(rows, gradient @ right), with_sample(columns, half.T)
        mean = 0.9 * mean + 0.1 * whitened / jnp.sqrt((whitened**2).mean() + 1e-16)
        moved[0].append(weight - 1e-3 * mean)
        moved[1].append(mean)
        moved[2].append((rows, columns))
    return moved


def with_sample(moments: Array, sample: Array) -> Array:
    return 0.95 * moments + 0.05 * len(moments) * sample @ sample.T / (sample**2).sum()


def main() -> None:
    inputs, width, depth, components, candidates, batch = map(int, sys.argv[1:])
    key = jax.random.key(0)
    shapes = [(inputs, width), *[(width, width)] * (2 * depth), (width, 3 * components + candidates)]
    weights = [0.3 * jax.random.normal(key, shape) / shape[0] ** 0.5 for shape in shapes]
    zeros = [jnp.zeros(shape) for shape in shapes]
    identities = [(jnp.eye(rows), jnp.eye(columns)) for rows, columns in shapes]
    data = jax.random.normal(key, (batch, inputs)), jax.random.normal(key, (batch, 1)), jnp.ones((batch, 1))
    hits = jax.random.bernoulli(key, 0.1, (batch, candidates))

    def train() -> None:
        state = weights, zeros, identities
        for number in range(PATCHES // batch):
            state = step(state, identities, *data, hits, takes_sample=number % 4 == 0)
        state[0][0].block_until_ready()

    print(fastest(train) / PATCHES)


if __name__ == "__main__":
    main()
