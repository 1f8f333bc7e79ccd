import dataclasses
import itertools
import math
import pickle

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gibbs_lib as gl
from tests.library import oracles
from tests.library.oracles import STATISTICS, assert_close, seeded

INF = math.inf
TEMPERATURES = 10.0 ** np.arange(-12, 13)
HARD_CASES = {
    "two": ([0.2, 0.4], None),
    "one": ([0.3], None),
    "ties": ([0.1, 0.1, 0.7, 0.7, 0.7], [0.1, 0.2, 0.3, 0.15, 0.25]),
    "all equal": ([0.3, 0.3, 0.3], [0.1, 0.2, 0.7]),
    "best has no mass": ([0, 1, 1.5], [0, 0.5, 0.5]),
    "best has tiny mass": ([0, 1], [1e-300, 1]),
    "best has denormal mass": ([0, 0.73, 0.74], [5e-324, 0.5, 0.5000009]),
    "worst has tiny mass": ([0, 1], [1, 1e-300]),
    "nearly equal": ([0.3, 0.3 + 1e-15, 0.3 + 1e-12], None),
    "nearly equal, far above the best": ([-0.3, 1, 1 + 1e-12], [1e-300, 0.5, 0.5]),
    "large offset": ([1e9, 1e9 + 1e-3, 1e9 + 1], None),
    "negative": ([-5, -4.5, -1e6], [0.5, 0.5, 1e-200]),
    "signs cancel": ([-1, 1], None),
    "signs cancel, with a prior": ([-3, 1, 0, 7], [0.125, 0.375, 0.5, 0]),
    "infinite": ([0, INF, 0.5], [0.2, 0.3, 0.5]),
    "infinite with tiny mass": ([0, INF], [1, 1e-20]),
    "infinite with most mass": ([0.1, INF, 0.2], [1e-310, 1, 3e-310]),
    "only the best has mass": ([0.3, 0.3, 0.9, 1e300], [0.4, 0.6, 0, 0]),
    "huge": ([0, 1, 1e308], None),
    "unnormalized": ([0.1, 0.5, 0.9], [0.333333] * 3),
}


def check_statistics(posterior, exact, risks, note=None):
    """With negative risks a result can cross zero, and its error is relative to the risks."""
    pairs = [(q, r) for q, r in zip(exact["probabilities"], risks, strict=True) if q]
    size = sum(q * abs(r) for q, r in pairs) if min(r for _, r in pairs) < 0 else 0
    scales = {"mean_risk": size, "objective": size, "log_partition": size / posterior.temperature}
    for name in STATISTICS:
        slack = 1e-30 + 1e-12 * scales.get(name, 0)
        assert_close(getattr(posterior, name), exact[name], absolute=slack, note=(name, note))


def check_posterior(risks, temperature, prior):
    posterior = gl.gibbs_posterior(risks, temperature=temperature, prior=prior)
    exact = oracles.gibbs(risks, temperature, prior)
    case = list(risks), temperature, None if prior is None else list(prior)
    check_statistics(posterior, exact, risks, case)
    for name in "probabilities", "log_probabilities":
        for got, expected in zip(getattr(posterior, name), exact[name], strict=True):
            assert_close(got, expected, note=(name, case))


def random_problem(rng):
    size = rng.integers(2, 9)
    offset = rng.choice([0, 0, 1, -1]) * 10 ** rng.uniform(-3, 9)
    risks = offset + rng.choice(10 ** rng.uniform(-14, 4, 2), size) * rng.normal(size=size)
    risks = rng.choice(np.abs(risks) if rng.random() < 0.5 else risks, size)
    prior = 10 ** -(rng.choice([1, 20, 330], size) * rng.random(size))
    prior[0] = 1
    risks[1:][rng.random(size - 1) < 0.05] = INF
    return risks, 10 ** rng.uniform(-12, 12), prior / prior.sum() * rng.choice([1, 1 - 9e-7])


@pytest.mark.parametrize("case", HARD_CASES)
def test_hard_cases_against_mpmath(case):
    risks, prior = HARD_CASES[case]
    for temperature in TEMPERATURES:
        check_posterior(risks, temperature, prior)


def test_random_problems_against_mpmath():
    rng = np.random.default_rng(0)
    for _ in range(600):
        check_posterior(*random_problem(rng))


@pytest.mark.parametrize("risk", [1e200, np.finfo(float).max])
def test_equal_risks_have_no_variance_however_large(risk):
    for prior in np.random.default_rng(0).dirichlet(np.ones(5), 50):
        posterior = gl.gibbs_posterior([risk] * 5, temperature=1, prior=prior)
        assert (posterior.mean_risk, posterior.risk_variance) == (risk, 0)


def test_where_mean_and_log_partition_change_sign():
    check_posterior([-1, 2], 3 / math.log(2), None)
    check_posterior([-1, 2], 1 / math.log((1 + math.sqrt(5)) / 2), None)


@pytest.mark.parametrize("masses", [(1, 1, 1), (1e-280, 1, 3)])
def test_many_predictors_against_mpmath(masses):
    values, copies = np.array([0.1, 0.7, 0.7001]), np.array([1, 70_000, 30_001])
    masses = masses / (copies @ masses)
    for temperature in 1e-9, 1e-3, 0.03, 0.3, 10, 1e9:
        posterior = gl.gibbs_posterior(
            values.repeat(copies), temperature=temperature, prior=masses.repeat(copies)
        )
        exact = oracles.gibbs(values, temperature, masses, copies)
        for name in STATISTICS:
            assert_close(getattr(posterior, name), exact[name], note=(name, temperature))


@pytest.mark.parametrize("mass", [0.25, *10.0 ** -np.geomspace(1, 323, 14)])
def test_from_the_prior_to_underflow_with_one_light_predictor(mass):
    for spread in [*np.geomspace(1e-6, 300, 25), *np.linspace(400, 900, 12)]:
        check_posterior([0, 0.3, 0.97, 1], 1 / spread, [mass, 0, 0.5, 0.5 - mass])
        check_posterior([0, 0.3, 0.97, 1], 1 / spread, [0.5 - mass, 0.25, 0.25, mass])


@pytest.mark.parametrize("size", [1, 1e-15, 0])
def test_many_predictors_far_above_a_light_negative_one(size):
    values, copies = np.array([-1e9, 0.3 * size, 0.7 * size]), np.array([1, 60_000, 60_000])
    masses = np.array([1e-200, 1, 1]) / 120_000
    got = gl.gibbs_posterior(values.repeat(copies), temperature=1e8, prior=masses.repeat(copies))
    exact = oracles.gibbs(values, 1e8, masses, copies)
    for name in STATISTICS:
        assert_close(getattr(got, name), exact[name], note=name)


@pytest.mark.parametrize("temperature", [10, 1e4, 1e8, 1e12])
@pytest.mark.parametrize("masses", [(1, 1, 1), (0.1, 0.2, 0.1)])
def test_many_risks_whose_signs_cancel(masses, temperature):
    values, copies = np.array([-0.7, 0, 0.1]), np.array([12_000, 20, 84_000])
    masses = masses / (copies @ masses)
    got = gl.gibbs_posterior(
        values.repeat(copies), temperature=temperature, prior=masses.repeat(copies)
    )
    check_statistics(got, oracles.gibbs(values, temperature, masses, copies), values)


def test_worked_examples():
    two = gl.gibbs_posterior([0.2, 0.4], temperature=0.2)
    got = [*two.probabilities, -two.log_partition, two.mean_risk, two.kl]
    assert got == pytest.approx([0.731059, 0.268941, 1.379885, 0.253788, 0.110944], abs=5e-7)
    normal = gl.gaussian_posterior(curvature=1, minimizer=1, temperature=0.5)
    got = normal.mean, normal.cov, -normal.log_partition, normal.kl, normal.objective
    assert got == pytest.approx([0.8, 0.2, 1.204719, 0.724719, 0.602359], abs=5e-7)


def test_reference_values():
    cold = gl.gibbs_posterior([0, 1], prior=[0, 1], temperature=1 / 2000)
    assert (cold.probabilities.tolist(), cold.log_partition) == ([0, 1], -2000)
    assert_close(gl.gibbs_posterior([0.2, 0.4], temperature=1e8).kl, 5e-19)
    ruled_out = gl.gibbs_posterior([0, INF], temperature=1)
    assert (ruled_out.probabilities.tolist(), ruled_out.mean_risk) == ([1, 0], 0)


@pytest.mark.parametrize(
    ("risks", "temperature", "q", "statistics"),
    [
        ([0, 0, 1, -1], 0, [0.5, 0.5, 0, 0], [-math.log(2), 0, 0, math.log(2), 0]),
        ([2, 2, 3, 0], 0, [0.5, 0.5, 0, 0], [-INF, 2, 0, math.log(2), 2]),
        ([0, 0, -1, 0], -0.0, [0, 0, 1, 0], [INF, -1, 0, math.log(2), -1]),
        ([0, 0, 2, INF], INF, [0.25, 0.25, 0.5, 0], [0, 1, 1, 0, 1]),
        ([-1, -1, 1, 5], INF, [0.25, 0.25, 0.5, 0], [0, 0, 1, 0, 0]),
        ([0, 2, INF, 0], INF, [0.5, 0.5, 0, 0], [-math.log(2), 1, 1, math.log(2), INF]),
    ],
)
def test_limits(risks, temperature, q, statistics):
    posterior = gl.gibbs_posterior(risks, temperature=temperature, prior=[0.25, 0.25, 0.5, 0])
    assert posterior.probabilities.tolist() == q
    assert [getattr(posterior, name) for name in STATISTICS] == pytest.approx(statistics)


def test_extremes_give_no_nan():
    temperatures = [0, 5e-324, 1e-300, 1, 1e300, 1.7e308, INF]
    values = [-1e290, -1, 0, 5e-324, 1, 1e200, 1.7e308]
    priors = [None, [5e-324, 1, 0], [1, 1e-300, 1e-300]]
    for (a, b), prior in itertools.product(itertools.combinations(values, 2), priors):
        for risks in [a, b, b], [b, a, INF]:
            with np.errstate(all="raise"):
                posterior = gl.gibbs_posterior(risks, temperature=temperatures, prior=prior)
                logs = posterior.log_probabilities
            assert not np.isnan([getattr(posterior, name) for name in STATISTICS]).any(), risks
            assert (logs <= 0).all() and (posterior.kl >= 0).all()
            assert posterior.probabilities.sum(axis=1) == pytest.approx(1)


def test_denormal_risks_give_no_negative_kl():
    risks, prior = [0, 1e-310, -2e-313], [1, 1e-263, 4e-39]
    assert gl.gibbs_posterior(risks, temperature=3e-178, prior=prior).kl >= 0


def test_temperatures_add_leading_axes():
    temperatures = np.array([[0, 1e-5], [0.3, INF]])
    stacked = gl.gibbs_posterior([0.1, 0.2, 0.6], temperature=temperatures)
    for index in np.ndindex(2, 2):
        single = gl.gibbs_posterior([0.1, 0.2, 0.6], temperature=temperatures[index])
        for name in "probabilities", "log_probabilities", "temperature", *STATISTICS:
            np.testing.assert_allclose(getattr(stacked, name)[index], getattr(single, name), 1e-13)


def test_results_are_frozen_plain_and_picklable():
    posterior = gl.gibbs_posterior([0.1, 0.2], temperature=1)
    assert {type(getattr(posterior, name)) for name in ("temperature", *STATISTICS)} == {float}
    with pytest.raises(dataclasses.FrozenInstanceError):
        posterior.kl = 0
    with pytest.raises(ValueError, match="read-only"):
        posterior.probabilities[0] = 1
    assert repr(pickle.loads(pickle.dumps(posterior))) == repr(posterior)


@st.composite
def problems(draw):
    row = st.tuples(st.floats(0, 1), st.floats(1e-6, 1), st.floats(1e-6, 1))
    risks, prior, q = np.transpose(draw(st.lists(row, min_size=1, max_size=6)))
    return risks, prior / prior.sum(), q / q.sum(), draw(st.floats(0.01, 100))


@seeded
@given(problems())
def test_variational_identity_and_optimality(problem):
    risks, prior, q, tau = problem
    gibbs = gl.gibbs_posterior(risks, temperature=tau, prior=prior)
    value, best = (
        gl.variational_objective(x, risks, temperature=tau, prior=prior)
        for x in (q, gibbs.probabilities)
    )
    excess = tau * gl.kl_divergence(q, gibbs.probabilities)
    assert value == pytest.approx(-tau * gibbs.log_partition + excess, rel=1e-11)
    assert best == pytest.approx(gibbs.objective, rel=1e-11)
    assert best <= value + 1e-14


@seeded
@given(problems(), st.floats(-100, 100))
def test_shifting_the_risks_moves_only_the_partition_function(problem, shift):
    risks, prior, _, tau = problem
    before, after = (
        gl.gibbs_posterior(risks + c, temperature=tau, prior=prior) for c in (0, shift)
    )
    assert after.probabilities == pytest.approx(before.probabilities, rel=1e-10)
    assert after.log_partition == pytest.approx(before.log_partition - shift / tau, abs=1e-10)


@seeded
@given(problems())
def test_heating_raises_the_risk_and_lowers_the_kl(problem):
    risks, prior, _, tau = problem
    path = gl.gibbs_posterior(risks, temperature=[0, tau, 2 * tau, INF], prior=prior)
    assert np.diff(path.mean_risk).min() >= -1e-15
    assert np.diff(path.kl).max() <= 1e-13


def test_objective_with_infinities():
    taus = [0, 1, INF]
    outside = gl.variational_objective([0.5, 0.5], [0, 1], temperature=taus, prior=[1, 0])
    assert outside.tolist() == [INF] * 3
    assert gl.variational_objective([0.5, 0.5], [0, 1], temperature=taus).tolist() == [0.5] * 3
    avoided = gl.variational_objective([1, 0], [1, INF], temperature=taus)
    assert avoided == pytest.approx([1, 1 + math.log(2), INF])


@pytest.mark.parametrize("tau", [1e-12, 1e-3, 1, 1e3, 1e12])
@pytest.mark.parametrize("rank", [1, 3])
@mp.workdps(80)
def test_gaussian_against_matrix_formulas(tau, rank):
    rng = np.random.default_rng(4)
    x, y = rng.integers(-5, 6, (3, rank)), rng.normal(size=(3, 5))
    given_as = {
        "curvature": x @ x.T,
        "minimizer": rng.normal(size=3),
        "prior_mean": rng.normal(size=3),
        "prior_cov": y @ y.T,
    }
    got = gl.gaussian_posterior(**given_as, temperature=tau, min_risk=0.25)
    a, m, mu, sigma = (mp.matrix(value.tolist()) for value in given_as.values())

    def log_z(beta):
        stretch = mp.eye(3) + 2 * beta * a * sigma
        quadratic = ((m - mu).T * stretch**-1 * a * (m - mu))[0]
        return -beta * (0.25 + quadratic) - mp.log(mp.det(stretch)) / 2

    beta = 1 / mp.mpf(tau)
    value, slope, bend = mp.diffs(log_z, beta, 2)
    exact = value, -slope, bend, beta * slope - value, -value / beta
    for name, expected in zip(STATISTICS, exact, strict=True):
        assert_close(getattr(got, name), expected, absolute=0, note=name)
    cov = (sigma**-1 + 2 * beta * a) ** -1
    mean = cov * (sigma**-1 * mu + 2 * beta * a * m)
    np.testing.assert_allclose(got.cov, np.array(cov.tolist(), float), rtol=1e-9)
    np.testing.assert_allclose(got.mean, np.array(list(mean), float), rtol=1e-9)


def test_gaussian_against_a_fine_grid():
    grid = np.linspace(-15, 15, 3001)
    prior = np.exp(-((grid + 1) ** 2) / 4)
    risks = 0.1 + 3 * (grid - 2) ** 2
    finite = gl.gibbs_posterior(risks, temperature=0.7, prior=prior / prior.sum())
    got = gl.gaussian_posterior(
        curvature=3, minimizer=2, temperature=0.7, prior_mean=-1, prior_cov=2, min_risk=0.1
    )
    for name in STATISTICS:
        assert getattr(got, name) == pytest.approx(getattr(finite, name), rel=1e-10)
    assert (type(got.mean), type(got.cov)) == (float, float)


def test_gaussian_limits_leave_flat_directions_alone():
    got = gl.gaussian_posterior(curvature=[2, 0], minimizer=[1, 5], temperature=[0, INF])
    np.testing.assert_allclose(got.mean, [[1, 0], [0, 0]], atol=1e-15)
    np.testing.assert_allclose(got.cov, [np.diag([0, 1]), np.eye(2)], atol=1e-15)
    expected = [[-INF, 0], [0, 4], [0, 24], [INF, 0], [0, 4]]
    np.testing.assert_allclose([getattr(got, name) for name in STATISTICS], expected)


def test_gaussian_extremes_give_no_nan():
    temperatures = [0, 5e-324, 1e-200, 1, 1e300, INF]
    for a, m, low in itertools.product([0, 1e-300, 1, 1e290], [0, 1e-200, 1e140], [-1, 0, 1]):
        got = gl.gaussian_posterior(
            curvature=a, minimizer=m, temperature=temperatures, min_risk=low
        )
        assert not np.isnan(dataclasses.astuple(got)).any(), (a, m, low)
