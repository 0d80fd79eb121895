"""The bytes in docs/integration.md are those on the wire."""

import re

from harness import SOURCE_DIR
from support import run


def test_the_example_request_gets_the_example_reply(client):
    page = (SOURCE_DIR / "docs/integration.md").read_text()
    request, reply = (
        [byte for line in block.splitlines() for byte in line.split("  ")[0].split()]
        for block in re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    )
    client.imprint(run("A B"))
    client.send_bytes(bytes.fromhex("".join(request)))
    with client.socket.makefile("rb") as replies:
        header = replies.read(4)
        received = header + replies.read(int.from_bytes(header, "big"))
    assert re.fullmatch(" ".join(reply), received.hex(" "))
