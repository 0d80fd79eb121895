"""Prints a C header that holds a file as an array: embed.py NAME FILE."""

import sys
from pathlib import Path

name, path = sys.argv[1:]
print(f"static const unsigned char {name}[] = {{")
print(",\n".join(map(str, Path(path).read_bytes())))
print("};")
