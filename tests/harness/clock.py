"""Sets the date for one daemon, through libfaketime. The clocks that count from boot run on."""

from pathlib import Path


class FakeDate:
    """Start the daemon with `env`."""

    def __init__(self, directory):
        self._path = directory / "faketime"
        self.set_offset(0)
        self.env = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self._path),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # ASan would otherwise insist on being the first library.
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def set_offset(self, seconds):
        draft = self._path.with_suffix(".new")
        draft.write_text(f"{seconds:+d}\n")
        draft.replace(self._path)
