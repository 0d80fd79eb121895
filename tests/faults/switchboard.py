"""Controls the faults of one daemon. trigger.h describes the other side."""

import ctypes
import enum
import mmap

from harness import BUILD_DIR


class Operation(enum.IntFlag):
    WRITE = 1
    SYNC = 2
    READ = 4
    ALLOCATION = 8
    GROW_SHM = 16


class Fault(enum.IntEnum):
    ERROR = 1
    DISK_FULL = 2
    POWER_CUT = 3
    SLOW = 4
    HANG = 5


class Switches(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_int64)
        for name in "operations countdown fault lasting seed sync_lies faults_made".split()
    ]


class Switchboard:
    """Start the daemon with `env`."""

    def __init__(self, directory):
        path = directory / "switchboard"
        path.write_bytes(bytes(Switches()))
        with path.open("r+b") as file:
            self.switches = Switches.from_buffer(mmap.mmap(file.fileno(), 0))
        self.env = {
            "LD_PRELOAD": str(BUILD_DIR / "tests" / "faults" / "libfaults.so"),
            "ENAD_FAULTS": str(path),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    @property
    def has_fired(self):
        return self.switches.faults_made > 0

    def arm(self, operations, fault, after=0, lasting=True):
        self.disarm()
        self.switches.countdown, self.switches.fault = after, fault
        self.switches.lasting, self.switches.faults_made = lasting, 0
        self.switches.operations = operations

    def disarm(self):
        self.switches.operations = 0
