import contextlib
import functools
import itertools
import shutil
import uuid

import pytest

pytest.register_assert_rewrite("faults", "harness", "oracle", "support")

from faults.switchboard import Switchboard  # noqa: E402
from harness import SOURCE_DIR, Credentials, Daemon, Enactl  # noqa: E402
from harness.browser import Chromium, Firefox, Page, started  # noqa: E402
from harness.inspector import Inspector  # noqa: E402
from support import contents, run  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=12, help="seeds for each property test")
    parser.addoption("--first-seed", type=int, default=0)
    parser.addoption(
        "--firefox", action="store_true", default=False, help="run every browser test in it too"
    )


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, count = (metafunc.config.getoption(name) for name in ("first_seed", "seeds"))
        metafunc.parametrize("seed", range(first, first + count))
    if "browser" in metafunc.fixturenames:
        in_both = metafunc.config.getoption("firefox") or any(
            metafunc.definition.iter_markers("firefox")
        )
        metafunc.parametrize("browser", [Chromium] + [Firefox] * in_both, indirect=True)


@pytest.fixture(autouse=True)
def own_state_directory(monkeypatch, tmp_path_factory):
    """Runs that a recorder leaves unsent must not reach a later daemon on the same port."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex))


@pytest.fixture
def start_daemon(tmp_path):
    """Starts daemons, each on a new database unless given one. All must exit cleanly."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as running:

        def start(*options, db=None, **settings):
            db = db or tmp_path / f"site{next(numbers)}.db"
            return running.enter_context(Daemon(db, *options, **settings))

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def client(daemon):
    """A connection to `daemon`. After a restart use `daemon.client`."""
    return daemon.client


@pytest.fixture
def enactl(daemon):
    return Enactl(daemon)


@pytest.fixture
def credentials(tmp_path):
    return Credentials(tmp_path / "credentials")


@pytest.fixture
def secured(start_daemon, credentials):
    """A daemon that wants TLS and a token."""
    return start_daemon(credentials=credentials)


@pytest.fixture
def guarded(daemon):
    """A connection to a daemon whose memory must be the same after the test and a restart."""
    daemon.client.imprint(run("A B C", tags=["day"]))
    daemon.client.inhibit("C")
    before = contents(daemon.client)
    yield daemon.connect()
    assert contents(daemon.client) == before
    daemon.restart()
    assert contents(daemon.client) == before


@pytest.fixture
def board(tmp_path):
    """Controls the disk of a daemon that is started with `env=board.env`."""
    return Switchboard(tmp_path)


@pytest.fixture(scope="session")
def browser_of():
    """Each kind is started once, when it is first needed."""
    with contextlib.ExitStack() as running:
        yield functools.cache(lambda kind: running.enter_context(started(kind)))


@pytest.fixture
def browser(request, browser_of):
    if request.param is Firefox and not shutil.which("geckodriver"):
        pytest.skip("Debian has no geckodriver; ./dev installs it if micromamba is there")
    driver = browser_of(request.param)
    yield driver
    driver.get("about:blank")
    assert driver.errors() == []


@pytest.fixture
def page(browser, daemon):
    with Inspector(daemon) as inspector:
        yield Page(browser, inspector)
        # A later test's page may get the same port.
        browser.execute_script("localStorage.clear()")
        browser.get("about:blank")


@pytest.fixture
def two_shifts(enactl):
    enactl("import", SOURCE_DIR / "tests/e2e/two_shifts.jsonl")
