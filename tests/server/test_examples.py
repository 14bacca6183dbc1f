"""The commands in the example systemd unit and container file."""

import json
import re

from serving import ROOT

EXAMPLES = ROOT / "core/examples/server"


def test_the_units_command_serves(site):
    unit = (EXAMPLES / "mempin.service").read_text()
    args = re.search(r"^ExecStart=\S+ serve (.*)", unit, re.M)[1].split()
    assert site.serve(*args).request("GET", "/api/v1/health/ready").status == 200


def test_the_containers_command_asks_for_tls(site):
    args = json.loads(re.search(r"^CMD (.*)", (EXAMPLES / "Containerfile").read_text(), re.M)[1])
    assert "--behind-proxy" in site.run(*args, status=2)["message"]
