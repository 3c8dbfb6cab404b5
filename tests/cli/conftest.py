import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shot(tmp_path_factory):
    from commands import save_shot

    return save_shot(tmp_path_factory.mktemp("shot") / "shot.blend")
