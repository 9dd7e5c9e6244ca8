"""With `pytest --mppasim`, tests run on the simulated device, and fail if they have findings."""

import os
from collections.abc import Generator
from typing import Any, Optional

import pytest

import mppasim

BUDGET, EXPECTS = "mppasim_budget", "mppasim_expects"
IS_ON = pytest.StashKey[bool]()
START = pytest.StashKey[tuple[int, mppasim.Counts]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mppasim", "running OpenCL kernels on mppasim")
    group.addoption("--mppasim", action="store_true", help="use the simulated device")
    group.addoption("--mppasim-check", action="store_true", help="the same, under the checker")
    group.addoption("--mppasim-device", metavar="PRESET|FILE", help="the same, with this device")
    group.addoption("--mppasim-set", metavar="KEY=VALUE", action="append", help="change its key")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may use OpenCL as it is imported, so this comes before."""
    asked = early_config.known_args_namespace
    changes = ",".join(asked.mppasim_set or []) or None
    if asked.mppasim or asked.mppasim_check or asked.mppasim_device or changes:
        try:
            mppasim.use(check=asked.mppasim_check, device=asked.mppasim_device, set=changes)
        except mppasim.Error as error:
            raise pytest.UsageError(str(error)) from error
        early_config.stash[IS_ON] = True


def pytest_configure(config: pytest.Config) -> None:
    config.stash.setdefault(IS_ON, "MPPASIM_RUN_FOLDER" in os.environ)  # The command started us.
    for line in (
        f"{BUDGET}(**most): the test's launches may cost so many page_faults, simulated_ns...",
        f"{EXPECTS}(*kinds): the test may have findings of these kinds",
    ):
        config.addinivalue_line("markers", line)


def findings_failure(item: pytest.Item, since: int) -> Optional[str]:
    expected = {kind for marker in item.iter_markers(EXPECTS) for kind in marker.args}
    if all(finding.kind in expected for finding in mppasim.findings(since)):
        return None
    return mppasim.findings_text(since)


def budget_failure(budget: pytest.Mark, before: mppasim.Counts) -> Optional[str]:
    spent = {name: total - before[name] for name, total in mppasim.totals().items()}
    if budget.args or not budget.kwargs or not budget.kwargs.keys() <= spent.keys():
        return f"{BUDGET} takes limits by name, for any of {', '.join(spent)}"
    if spent["launches"] == 0:
        return "the test has a budget, but none of its launches has ended; wait for them"
    excesses = [
        f"{name} is {spent[name]}, over the budget of {most}"
        for name, most in budget.kwargs.items()
        if spent[name] > most
    ]
    return "\n".join(excesses) or None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    if item.config.stash[IS_ON]:
        item.stash[START] = mppasim.findings_mark(), mppasim.totals()
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Judges the setup, the call and the teardown, each by what has happened in it."""
    report: pytest.TestReport = (yield).get_result()
    budget = item.get_closest_marker(BUDGET) if report.when == "call" else None
    is_on = item.config.stash[IS_ON]
    # The checker runs kernels without optimisation, at other costs.
    if budget and (not is_on or os.environ.get("MPPASIM_CHECK", "0") not in ("", "0")):
        item.warn(pytest.PytestWarning("a budget is tested only with --mppasim, unchecked"))
        budget = None
    if not is_on:
        return

    since, before = item.stash[START]
    failure = findings_failure(item, since) or (budget and budget_failure(budget, before))
    item.stash[START] = mppasim.findings_mark(), mppasim.totals()
    if failure and report.passed:
        report.outcome = "failed"
        report.longrepr = failure
    elif failure:
        report.sections.append(("mppasim", failure))
