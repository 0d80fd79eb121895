"""The manual's examples work, and its links lead somewhere."""

import os
import re

from harness import ENACTL, SOURCE_DIR, run_program
from support import run

PAGES = [
    *SOURCE_DIR.glob("*.md"),
    *SOURCE_DIR.glob("docs/**/*.md"),
    SOURCE_DIR / "client/python/README.md",
]


def test_the_tutorial(daemon, tmp_path):
    page = (SOURCE_DIR / "docs/guide/tutorial.md").read_text()
    transcript = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)
    assert len(steps) > 10
    (tmp_path / "demo").symlink_to(SOURCE_DIR / "demo")
    env = {"ENAD_SERVER": daemon.address, "PATH": f"{ENACTL.parent}:{os.environ['PATH']}"}
    for command, shown in steps:
        if "DECISION" in command:
            (latest,) = daemon.client.call("list_decisions", page_size=1).decisions
            command = command.replace("DECISION", str(latest.decision_id))
        result = run_program("bash", "-c", command, env=env, cwd=tmp_path)
        assert result.returncode == 0, result
        pattern = ".*".join(
            map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE))
        )
        assert re.fullmatch(pattern, result.stdout, re.DOTALL), f"{command}\n{result.stdout}"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_example_request_gets_the_example_reply(client):
    page = (SOURCE_DIR / "docs/reference/interfaces.md").read_text()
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
