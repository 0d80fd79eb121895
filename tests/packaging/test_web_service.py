"""enad-web.service under a real systemd, set up as docs/guide/site.md says."""

import re

from roots import APT_INSTALL, SOURCE_DIR
from test_service import SECURE, override

# The root has no HTTP client.
SCRAPE = r"""
    exec 3<>/dev/tcp/127.0.0.1/7434
    printf 'GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
    cat <&3
"""


def test_it_waits_to_be_enabled_and_serves_a_secured_daemon(root, request):
    root.run(f"{APT_INSTALL} --download-only /debs/enad-web.deb")
    gateway = request.getfixturevalue("gateway")
    gateway(f"{APT_INSTALL} /debs/enad-web.deb")
    assert not gateway.succeeds(SCRAPE)
    gateway.learn()
    gateway("systemctl enable --now enad-web; systemd-analyze security --threshold=15 enad-web")
    assert "\nenad_episodes 2\n" in gateway(SCRAPE)

    gateway(SECURE)
    assert "\nenad_up 0\n" in gateway(SCRAPE)
    gateway("cd /etc/enad; enactl token add web --role operator; systemctl restart enad")
    manual = (SOURCE_DIR / "docs/guide/site.md").read_text()
    override(gateway, "enad-web.service", re.search(r"```ini\n(.*?)```", manual, re.DOTALL)[1])
    gateway("systemctl restart enad-web")
    assert "\nenad_episodes 2\n" in gateway(SCRAPE)
