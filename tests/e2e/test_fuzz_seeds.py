"""The fuzz targets still build, and their seeds are still valid and so reach past the checks."""

from fuzz.frame_seeds import CONVERSATIONS
from fuzz.targets import SEEDS, furnished_daemons, program, settings, write_seeds
from harness import pb, run_program


def test_every_seed_is_accepted(start_daemon, tmp_path):
    daemons = furnished_daemons(start_daemon)
    for target in SEEDS:
        env = {**settings(target, daemons), "ENAD_FUZZ_EXPECT_VALID": "1", "TMPDIR": str(tmp_path)}
        result = run_program(program(target), *write_seeds(target, tmp_path / target), env=env)
        assert result.returncode == 0, result.stderr


def test_the_seeds_make_every_call():
    made = {call for requests in CONVERSATIONS.values() for request in requests for call in request}
    assert made == {field.name for field in pb.Request.DESCRIPTOR.oneofs_by_name["call"].fields}
