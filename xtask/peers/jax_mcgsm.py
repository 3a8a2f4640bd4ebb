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
    residual = (y[:, None] - u @ predictors)[:, :, None]
    expert = 0.5 * (log_precision - jnp.exp(log_precision) * residual**2)
    return (logsumexp(gate + expert, (1, 2)) - logsumexp(gate, (1, 2))).sum()


def main() -> None:
    d, components, scales, features = map(int, sys.argv[1:])
    key = jax.random.key(0)
    experts = (components, scales)
    shapes = [(d, features), (d, components), (features, components), experts, experts, (components,)]
    parameters = [0.2 * jax.random.normal(key, shape) for shape in shapes]
    u = jax.random.normal(key, (BATCH, d))
    y = jax.random.normal(key, (BATCH,))
    gradient = jax.jit(jax.value_and_grad(score))

    def run_batches() -> None:
        results = [gradient(parameters, u, y) for _ in range(BATCHES)]
        last_value, _ = results[-1]
        last_value.block_until_ready()

    print(fastest(run_batches) / (BATCH * BATCHES))


if __name__ == "__main__":
    main()
