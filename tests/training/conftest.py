import shutil
from pathlib import Path

import pytest
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of

SHOP = Path(__file__).with_name("shop.nlg")


@pytest.fixture(scope="session")
def shop_file():
    return SHOP


@pytest.fixture(scope="session")
def shop():
    return runtime_of(load(SHOP, cache=False)).domain


@pytest.fixture
def spec(tmp_path):
    return Path(shutil.copy(SHOP, tmp_path))
