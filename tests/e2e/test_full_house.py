"""A TLS daemon that has all its connections says so, within TLS."""

import socket

from harness import ENACTL, PATIENCE_SECONDS, run_program


def test_a_newcomer_hears_why_and_silent_ones_do_not_pile_up(start_daemon, credentials):
    daemon = start_daemon("--max-connections", 1, credentials=credentials)
    daemon.client.status()
    silent = [socket.create_connection(daemon.endpoint, PATIENCE_SECONDS) for _ in range(5)]
    result = run_program(
        ENACTL, "--server", daemon.address, *credentials.client_options(), "status"
    )
    assert "limit of 1 connections" in result.stderr
    for connection in silent:
        with connection:
            assert connection.recv(1) == b""
    assert daemon.client.status().episodes == 0
