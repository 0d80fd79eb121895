#!/usr/bin/env python3
"""Fills a man page's template from a program's --help, or from the sample configuration.

usage: generate.py VERSION TEMPLATE (COMMAND... | SAMPLE.conf)
"""

import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r"^  (?:-\w, )?(--\S+) +(.*)", re.MULTILINE)
HEADING_OR_COMMAND = re.compile(
    r"^(?P<heading>\w.*):$"
    r"|^  (?P<name>[a-z][\w-]*(?: [a-z][\w-]*)?)(?P<operands>(?: \S+)*) {2,}(?P<summary>.*)",
    re.MULTILINE,
)
SETTING = re.compile(r"((?:^# .*\n)+)#?([a-z-]+)(=.*)", re.MULTILINE)


def roff(text):
    return text.replace("\\", r"\e").replace("-", r"\-")


def item(name, value, description):
    return f".TP\n\\fB{roff(name)}\\fR{roff(value)}\n\\&{roff(description)}\n"


def help_of(*command):
    return subprocess.check_output([*command, "--help"], encoding="utf-8", errors="replace")


def options(text, leaving_out=()):
    return "".join(
        item(*re.fullmatch(r"([^=]+)(.*)", option).groups(), description)
        for option, description in OPTION.findall(text)
        if (option, description) not in leaving_out
    )


def commands(program, overview):
    common = OPTION.findall(overview)
    page = heading = ""
    for line in HEADING_OR_COMMAND.finditer(overview.partition("\n\n")[2]):
        if line["heading"]:
            heading = f".SS {roff(line['heading'])}\n"
            continue
        page += heading + item(line["name"], line["operands"], line["summary"])
        heading = ""
        if own := options(help_of(*program, *line["name"].split()), leaving_out=common):
            page += f".RS\n{own}.RE\n"
    return page


def settings(sample):
    return "".join(
        item(key, value, " ".join(line[2:] for line in comment.splitlines()))
        for comment, key, value in SETTING.findall(sample)
    )


def main(version, template, *source):
    if source[0].endswith(".conf"):
        parts = {"SETTINGS": settings(Path(source[0]).read_text(encoding="utf-8"))}
    else:
        overview = help_of(*source)
        parts = {"OPTIONS": options(overview), "COMMANDS": commands(source, overview)}
    parts["VERSION"] = version
    text = Path(template).read_text(encoding="utf-8")
    page = re.sub(r"@([A-Z]+)@", lambda mark: parts[mark[1]].rstrip(), text)
    sys.stdout.buffer.write(page.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
