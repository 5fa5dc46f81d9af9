import pytest


@pytest.fixture(scope="session")
def model(train_ngram, prose):
    return train_ngram(prose(60_000))
