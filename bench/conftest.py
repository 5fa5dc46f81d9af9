from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the folder that holds hints/, labels/ and text/")


@pytest.fixture(scope="session")
def data(request):
    return request.config.getoption("--data") or pytest.skip("needs --data FOLDER")
