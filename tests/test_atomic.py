import pytest

from corecast.base.files import write_whole


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "new" / "file"
    write_whole(path, b"first")
    write_whole(path, b"second")
    with pytest.raises(TypeError):
        write_whole(path, "not bytes")
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == {path: b"second"}
