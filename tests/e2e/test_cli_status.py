"""What enactl status says about the disk."""

from faults.switchboard import Fault, Operation
from harness import Enactl


def test_status_tells_of_a_full_disk(start_daemon, board):
    enactl = Enactl(start_daemon(env=board.env))
    assert "CANNOT WRITE" not in enactl("status").stdout
    board.arm(Operation.WRITE, Fault.DISK_FULL)
    enactl("inhibit", "A")
    status = enactl("status").stdout
    board.disarm()
    assert "1 (not durable)" in status
    assert "CANNOT WRITE" in status and "disk is full" in status
