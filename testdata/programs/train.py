"""A language model of 1.1 billion parameters, trained in bfloat16 with its weights split over all devices.

It has one mistake: the result of `rms_norm` stays in float32, and so do the matmuls that it feeds.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

LAYERS, WIDTH, HEADS, VOCAB, LENGTH = 20, 2048, 8, 32768, 512


def rms_norm(x):
    y = x.astype(jnp.float32)
    return y * jax.lax.rsqrt(jnp.mean(y * y, axis=-1, keepdims=True) + 1e-6)


def block(x, w):
    qkv = (rms_norm(x) @ w["qkv"]).reshape(*x.shape[:2], 3 * HEADS, -1)
    heads = jax.nn.dot_product_attention(*jnp.split(qkv, 3, axis=2), is_causal=True)
    x += (heads.reshape(x.shape) @ w["out"]).astype(x.dtype)
    hidden = jax.nn.gelu(rms_norm(x) @ w["up"])
    x += (hidden @ w["down"]).astype(x.dtype)
    return jax.lax.with_sharding_constraint(x, P("fsdp")), None


def loss(params, tokens):
    params = jax.tree.map(lambda p: p.astype(jnp.bfloat16), params)
    x = jax.lax.with_sharding_constraint(params["embed"][tokens[:, :-1]], P("fsdp"))
    x, _ = jax.lax.scan(jax.checkpoint(block), x, params["blocks"])
    logits = rms_norm(x) @ params["embed"].T
    log_p = jax.nn.log_softmax(logits.astype(jnp.float32))
    return -jnp.take_along_axis(log_p, tokens[:, 1:, None], axis=-1).mean()


@functools.partial(jax.jit, donate_argnums=(0, 1))
def train_step(params, momentum, tokens):
    value, grads = jax.value_and_grad(loss)(params, tokens)
    momentum = jax.tree.map(lambda m, g: 0.9 * m + g, momentum, grads)
    params = jax.tree.map(lambda p, m: p - 1e-3 * m, params, momentum)
    return params, momentum, value


def arguments(mesh):
    """Returns the shapes and shardings of train_step's arguments, with 32 sequences for each device."""

    def array(shape, dtype, *spec):
        return jax.ShapeDtypeStruct(shape, dtype, sharding=NamedSharding(mesh, P(*spec)))

    sizes = {"qkv": (1, 3), "out": (1, 1), "up": (1, 4), "down": (4, 1)}
    blocks = {k: array((LAYERS, m * WIDTH, n * WIDTH), jnp.float32, None, "fsdp") for k, (m, n) in sizes.items()}
    params = {"embed": array((VOCAB, WIDTH), jnp.float32, "fsdp"), "blocks": blocks}
    return params, params, array((32 * mesh.size, LENGTH + 1), jnp.int32, "fsdp")


def main():
    mesh = Mesh(np.array(jax.devices()), ("fsdp",))
    rng = np.random.default_rng(0)
    shapes, _, batch = arguments(mesh)
    params = jax.tree.map(lambda a: jax.device_put(0.02 * rng.standard_normal(a.shape, a.dtype), a.sharding), shapes)
    momentum = jax.tree.map(jnp.zeros_like, params)
    with jax.set_mesh(mesh):
        for step in range(100):
            tokens = jax.device_put(rng.integers(VOCAB, size=batch.shape, dtype=batch.dtype), batch.sharding)
            params, momentum, value = train_step(params, momentum, tokens)
            print(step, value)


if __name__ == "__main__":
    main()
