"""Fits a line, with a penalty on the norm of its weights. They start at 0, where a norm has no gradient."""
import jax
import jax.numpy as jnp
import numpy as np


def loss(weights, x, y):
    error = jnp.mean((x @ weights - y) ** 2)
    return error + 0.01 * jnp.linalg.norm(weights)


@jax.jit
def step(weights, x, y):
    return weights - 0.1 * jax.grad(loss)(weights, x, y)


x = np.linspace(0, 1, 24, dtype=np.float32).reshape(8, 3)
weights = np.zeros(3, np.float32)
for _ in range(20):
    weights = step(weights, x, x.sum(1))
print(weights)
