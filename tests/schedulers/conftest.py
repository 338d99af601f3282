"""Each client twice: as a stand-in for CI, and the real one for `make test-schedulers`."""

import pytest

from tests.project import CHECKOUT
from tests.schedulers import leaderboard, recorded

REAL = pytest.param("real", marks=pytest.mark.schedulers)
KAGGLE_PYTHON = CHECKOUT / ".kaggle-client/bin/python"


@pytest.fixture(params=["stand-in", REAL])
def board(request, repo):
    """The leaderboard behind the project's `kaggle` command."""
    recorded.install(repo, ["kaggle"], leaderboard.__file__, request.param)
    if request.param == "real":
        script = f'#!/bin/sh\nexec {KAGGLE_PYTHON} -P {leaderboard.__file__} real kaggle "$@"\n'
        (repo.home / "bin/kaggle").write_text(script)
    return leaderboard.Leaderboard(repo.home)
