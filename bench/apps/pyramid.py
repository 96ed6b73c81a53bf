"""Two colour pictures blended through a round mask, by Laplacian pyramids of five levels."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, levels = b.xp, 4096 if gpu else 768, 5
    offset = xp.square(xp.arange(n, dtype="float32") - n // 2)

    def blur(picture: Any) -> Any:
        p = xp.pad(picture, ((2, 2), (2, 2), (0, 0)), "reflect")
        p = (p[:-4] + 4 * p[1:-3] + 6 * p[2:-2] + 4 * p[3:-1] + p[4:]) / 16
        return (p[:, :-4] + 4 * p[:, 1:-3] + 6 * p[:, 2:-2] + 4 * p[:, 3:-1] + p[:, 4:]) / 16

    def down(p: Any) -> Any:
        return blur(p)[::2, ::2]

    def up(p: Any) -> Any:
        return blur(xp.repeat(xp.repeat(p, 2, 0), 2, 1))

    def mix(first: Any, second: Any, disc: Any) -> Any:
        one, two, mask, details = first, second, disc, []
        for _ in range(1, levels):
            small_one, small_two = down(one), down(two)
            details.append(mask * (one - up(small_one)) + (1 - mask) * (two - up(small_two)))
            one, two, mask = small_one, small_two, down(mask)
        blend = mask * one + (1 - mask) * two
        for detail in reversed(details):
            blend = up(blend) + detail
        cut = disc * first + (1 - disc) * second
        return [blend.mean(), blend.std(), xp.abs(blend - cut).mean()]

    disc = (offset + offset[:, None] < n * n // 9).astype("float32")[..., None]
    return b.work(mix, b.noise((n, n, 3), 1), 1 + 0.5 * b.noise((n, n, 3), 2), disc)
