"""A short version of `./dev faults`."""

import pytest

from faults import campaigns
from faults.switchboard import Operation

STRIDES = {Operation.WRITE: 53, Operation.SYNC: 5, Operation.READ: 7, Operation.ALLOCATION: 499}


def test_kills_under_load_lose_nothing(tmp_path):
    assert campaigns.kills(tmp_path, 6)["crashes"] == 6


def test_power_cuts_under_load_lose_nothing(tmp_path):
    assert campaigns.power_cuts(tmp_path, 6)["acknowledged"]


def test_power_cuts_expose_a_disk_that_does_not_sync(tmp_path):
    with pytest.raises(AssertionError, match="lost or gained|did not start"):
        campaigns.power_cuts(tmp_path, 50, sync_lies=True)


def test_a_power_cut_during_the_first_start_leaves_a_usable_file(tmp_path):
    assert campaigns.power_cuts_at_creation(tmp_path, stride=9)["crashes"]


@pytest.mark.parametrize("operation, fault, lasting", campaigns.COUNTDOWNS)
def test_replies_tell_the_truth_whichever_operation_fails(tmp_path, operation, fault, lasting):
    counts = campaigns.countdown(tmp_path, operation, fault, lasting, STRIDES[operation])
    assert counts["faults"]
    assert lasting or not counts["unknown"]
