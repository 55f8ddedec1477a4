from functools import partial
from typing import Any

import numpy as np

import ndsift

from .. import peers
from ..case import Case, Work, equal, values


def resume_epoch() -> Work:
    """The samples that one of 64 ranks has still to read, a third of the way through an epoch."""
    samples, rank, world, done = 100_000_000, 3, 64, 500_000
    left = range(samples)[rank::world][done:]

    def with_ndsift() -> Any:
        return np.asarray(ndsift.LazyPermutation(samples, seed=1)[rank::world][done:])

    def with_tensorflow(tf: Any) -> Any:
        positions = tf.range(left.start, left.stop, left.step, tf.int64)
        return tf.random.experimental.index_shuffle(positions, [1, 2], samples - 1).numpy()

    def is_share(order: Any) -> bool:
        ascending = np.sort(order)
        return bool(
            len(order) == len(left)
            and np.diff(ascending, prepend=-1, append=samples).min() > 0
            and abs(order.mean() / samples - 0.5) < 0.01
            and abs((np.diff(order) > 0).mean() - 0.5) < 0.01
        )

    return Work(
        [],
        with_ndsift,
        {"tensorflow": lambda tf: [partial(with_tensorflow, tf)]},
        lambda ours, theirs: is_share(ours) and is_share(theirs),
    )


def masked_autoencoder() -> Work:
    """Hide three quarters of each image's patches, restore their order, and get the gradients.

    One weight per channel stands in for the encoder, which would cost both sides the same.
    """
    torch = peers.load("torch")
    batch, patches, channels, visible = 64, 196, 768, 49
    data = values(batch, patches, channels)
    if torch is None:
        return Work([data], int, {})
    images = torch.from_numpy(data)
    embedded = (images - 0.5).requires_grad_()
    weight, mask_token = (torch.full((channels,), each, requires_grad=True) for each in (0.9, 0.1))

    def step(order: Any, inverse: Any, pick: Any) -> Any:
        encoded = pick(embedded, order[:, :visible]) * weight
        hidden = mask_token.expand(batch, patches - visible, channels)
        restored = pick(torch.cat([encoded, hidden], 1), inverse)
        loss = torch.nn.functional.mse_loss(restored, images)
        return order, loss.detach(), *torch.autograd.grad(loss, (embedded, weight, mask_token))

    def with_ndsift() -> Any:
        order = ndsift.permuted(torch.arange(patches).expand(batch, -1), axis=1, seed=1)
        inverse = ndsift.invert_permutation(order)
        return step(order, inverse, lambda x, i: ndsift.take_along_axis(x, i[..., None], axis=1))

    def by_gather(x: Any, picks: Any) -> Any:
        return x.gather(1, picks[..., None].expand(-1, -1, channels))

    def by_flat_rows(x: Any, picks: Any) -> Any:
        rows = picks + patches * torch.arange(batch)[:, None]
        return x.flatten(0, 1).index_select(0, rows.flatten()).view(batch, -1, channels)

    def with_torch(pick: Any) -> Any:
        order = torch.rand(batch, patches).argsort(1)
        return step(order, order.argsort(1), pick)

    def follows_from_its_order(result: Any) -> bool:
        order = result[0]
        wanted = step(order, order.argsort(1), by_gather)
        return equal(np.sort(order), np.indices(order.shape)[1]) and all(
            map(partial(torch.allclose, rtol=1e-3, atol=1e-12), result, wanted)
        )

    return Work(
        [data, data, data],  # as much as the step's temporaries
        with_ndsift,
        {"torch": lambda _: [partial(with_torch, pick) for pick in (by_gather, by_flat_rows)]},
        lambda ours, theirs: follows_from_its_order(ours) and follows_from_its_order(theirs),
    )


JOBS = [
    Case("Resume one rank's epoch over 100M samples", 1, resume_epoch),
    Case("A masked-autoencoder step with gradients", 1, masked_autoencoder),
]
