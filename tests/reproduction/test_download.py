import pytest

from textcat.errors import TextcatError
from textcat.evaluation.reuters import download_reuters, read_reuters


def test_the_archive_is_downloaded_once_into_the_cache(server, cache):
    assert download_reuters() == download_reuters() == cache / "reuters21578.tar.gz"
    assert len(server.requests) == 1
    assert len(read_reuters(cache)) == 30


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    download_reuters().write_bytes(b"damaged")
    assert download_reuters().read_bytes() == server.archive.read_bytes()


def test_a_download_with_the_wrong_checksum_is_not_kept(server, cache):
    server.archive.write_text("<html>Sign in to use this network</html>")
    with pytest.raises(TextcatError, match=r"checksum.*--data"):
        download_reuters()
    assert list(cache.iterdir()) == []


def test_a_failed_download_names_the_cause_and_the_remedy(server, cache):
    server.archive.unlink()
    with pytest.raises(TextcatError, match=r"404.*--data"):
        download_reuters()
    assert list(cache.iterdir()) == []
