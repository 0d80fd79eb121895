"""Tokens files as editors save them."""

import pytest

from support import assert_does_not_start


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n"])
def test_line_ends_make_no_difference(start_daemon, credentials, line_end):
    credentials.add("amr-7", "robot")
    credentials.tokens.write_bytes(credentials.tokens.read_bytes().replace(b"\n", line_end))
    daemon = start_daemon(credentials=credentials)
    for name in "admin", "amr-7":
        assert daemon.connect(None).call("authenticate", token=credentials.token(name)).name == name
    credentials.revoke("amr-7")
    assert b"amr-7" not in credentials.tokens.read_bytes()


def test_a_nul_byte_does_not_hide_the_rest_of_the_file(credentials, tmp_path):
    credentials.tokens.write_bytes(b"\0" + credentials.tokens.read_bytes())
    options = ["--listen", "127.0.0.1:0", "--db", tmp_path / "site.db"]
    assert "NUL" in assert_does_not_start(*options, *credentials.daemon_options)
