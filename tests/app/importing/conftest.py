import pytest

from spanperch_core.hdf5_reader import read_recording


@pytest.fixture
def imported(cli, tmp_path):
    """Import through the command; gives the recording and what was said on standard error."""

    def run(*words):
        output = tmp_path / f"imported-{len(list(tmp_path.iterdir()))}.h5"
        status, _, said = cli("import", *words, "-o", output)
        assert status == 0, said
        return read_recording(output), said

    return run


@pytest.fixture
def refused(cli, tmp_path):
    """Expect a refusal that names the file and leaves nothing behind; gives its message."""

    def run(source, *words):
        before = set(tmp_path.iterdir())
        status, printed, said = cli("import", source, *words, "-o", tmp_path / "refused.h5")
        assert (status, printed) == (2, "")
        assert source.name in said
        assert set(tmp_path.iterdir()) == before
        return said

    return run


@pytest.fixture
def saved(tmp_path):
    def write(content, name="logger.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
