"""The care around the formula in `gibbs_posterior`. Its callers silence NumPy's warnings."""

import math
import sys
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from gibbs_lib._numerics.floats import Array, FloatOrArray, Weights, blocks, over, times

_BLOCK = 40_000  # these loops hold so few arrays that long blocks still fit in the cache
_SMALL = 0.1  # exponents up to this size go through `_series`
_COEFFICIENTS = [(k - 1) / math.factorial(k) for k in range(2, 12)]


class Moments(NamedTuple):
    """The mean is center + offset, which holds more digits than one float does."""

    center: float
    offset: float
    variance: float

    @property
    def mean(self) -> float:
        return self.center + self.offset


def exponents(risks: Array, prior: Weights, tau: float) -> Array:
    """Return -risks / tau, shifted so that the largest weight neither overflows nor vanishes."""
    if prior.lightest < 1e-18 or tau in (0, math.inf):
        shifted = _from_lowest(risks, prior.masses, tau)
        # The best predictors may have almost no mass. Lift the largest weight to exp(-40).
        return shifted + max(0.0, -40 - float(np.max(np.log(prior.masses) + shifted)))
    return (float(risks.min()) - risks) / tau


def expectation(q: Array, values: Array) -> float:
    """Return q @ values, where 0 * inf = 0."""
    total = float(q @ values)
    return float(times(q, values).sum()) if math.isnan(total) else total


def moments(q: Array, risks: Array) -> Moments:
    """Of the risks under q, accurate even if they differ only in their last digits."""
    rough = min(expectation(q, risks), sys.float_info.max)  # rounding can carry it to inf
    first = _moments_about(rough, q, risks)
    if first.offset == 0 or first.offset * first.offset < first.variance < math.inf:
        return first
    # The variance has cancelled. It cannot about the float nearest the mean: no risk is nearer.
    return _moments_about(first.mean, q, risks)


def small_kl(q: Array, risks: Array, prior: Weights, tau: float, risk: Moments, kl: float) -> float:
    """Refine a small KL divergence, by a sum of nonnegative terms.

    With u = (mean - risk) / tau, the prior average of 1 + (u - 1) exp(u) is 1 - exp(-KL).
    """
    shortfall = 0.0
    for i in blocks(len(q), _BLOCK):
        advantage, masses = risk.center - risks[i] + risk.offset, prior.masses[i]
        u = advantage / tau
        size = float(np.abs(u).max())
        if size <= _SMALL:
            shortfall += float(masses @ _series(u, size))
        else:
            u = over(advantage, tau)
            tilted = q[i] * (prior.total * math.exp(-kl))  # prior * exp(u), which cannot overflow
            far = masses + times(u - 1, tilted)
            shortfall += float(np.where(np.abs(u) <= _SMALL, masses * _series(u), far).sum())
    return -math.log1p(-shortfall / prior.total)


def copies_if_underflow(q: Array, risks: Array, prior: Array) -> tuple[Array, Array] | None:
    """What `log_weights` needs, if some probability is too small to give its own logarithm."""
    return (risks.copy(), prior.copy()) if q.min() < 1e-280 else None


def log_weights(risks: Array, prior: Array, tau: FloatOrArray) -> Array:
    """Log probabilities that never underflow, with the temperature's axes in front."""
    logits = np.log(prior) + _from_lowest(risks, prior, np.expand_dims(tau, -1))
    return np.asarray(log_softmax(logits, axis=-1))


def _from_lowest(risks: Array, prior: Array, tau: FloatOrArray) -> Array:
    """Return (lowest risk - risks) / tau, or -inf for a predictor that is ruled out."""
    alive = (prior > 0) & (risks < np.inf)
    return np.where(alive, over(risks[alive].min() - risks, tau), -np.inf)


def _moments_about(center: float, q: Array, risks: Array) -> Moments:
    offset = square = 0.0
    for i in blocks(len(q), _BLOCK):
        deviations = risks[i] - center
        offset += expectation(q[i], deviations)
        part = float((q[i] * deviations) @ deviations)
        square += expectation(times(q[i], deviations), deviations) if math.isnan(part) else part
    variance = max(0.0, square - offset * offset) if square < math.inf else math.inf
    return Moments(center, offset, variance)


def _series(u: Array, size: float = _SMALL) -> Array:
    """1 + (u - 1) exp(u) for |u| <= size, where that formula cancels."""
    *rest, last = (c for k, c in enumerate(_COEFFICIENTS) if c * size**k > 1e-14)
    total = last * u
    for coefficient in reversed(rest):
        total += coefficient
        total *= u
    return total * u
