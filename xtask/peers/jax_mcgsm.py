"""The MCGSM's gradient in JAX. Arguments: d, components, scales, features. Prints seconds a patch."""

import sys

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import logsumexp
from timing import fastest

BATCH = 4096
BATCHES = 32


def score(parameters: list[Array], u: Array, y: Array) -> Array:
    features, predictors, beta, alpha, eta, precision = parameters
    energy = (u @ features) ** 2 @ beta**2
    gate = eta - 0.5 * jnp.exp(alpha) * energy[:, :, None]
    log_precision = alpha + precision[:, None]
    miss = (y[:, None] - u @ predictors)[:, :, None]
    expert = 0.5 * (log_precision - jnp.exp(log_precision) * miss**2)
    return (logsumexp(gate + expert, (1, 2)) - logsumexp(gate, (1, 2))).sum()


def main() -> None:
    d, components, scales, features = map(int, sys.argv[1:])
    key, experts = jax.random.key(0), (components, scales)
    shapes = [(d, features), (d, components), (features, components), experts, experts, (components,)]
    parameters = [0.2 * jax.random.normal(key, shape) for shape in shapes]
    u, y = jax.random.normal(key, (BATCH, d)), jax.random.normal(key, (BATCH,))
    gradient = jax.jit(jax.value_and_grad(score))
    seconds = fastest(lambda: [gradient(parameters, u, y) for _ in range(BATCHES)][-1][0].block_until_ready())
    print(seconds / (BATCH * BATCHES))


if __name__ == "__main__":
    main()
