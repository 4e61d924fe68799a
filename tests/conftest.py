import pytest


@pytest.fixture(autouse=True, scope="session")
def _session_cache_folder(tmp_path_factory):
    """Keeps fixtures of a wider scope than one test out of the user's cache too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLGC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("NLGC_CACHE", raising=False)
        yield


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("NLGC_CACHE_DIR", str(folder))
    return folder
