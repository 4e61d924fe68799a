from functools import cache

import pytest
from nlgc.compiler.domain import Domain
from nlgc.runtime.specs import compile_file, load_bundle, shipped_domains


@pytest.fixture(scope="session")
def build():
    """The domain of a spec's text."""
    return lambda source: Domain(compile_file("test.nlg", source).checked_bundle())


@pytest.fixture(scope="session")
def shipped():
    return cache(lambda name: Domain(load_bundle(shipped_domains()[name])))
