"""Writes, finds and forgets one memory on a live service. The key comes from the environment."""

import argparse
import json
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "mempin"
PAUSE_SECONDS = 5
PATIENCE_SECONDS = 180


def mempin(service: str, domain: str, *command: str) -> Any:
    options = ["--backend", service, "--domain", domain, "--json"]
    done = subprocess.run([PROGRAM, *options, *command], stdout=subprocess.PIPE, check=False)
    require(done.returncode == 0, f"`{command[0]}` failed")
    return json.loads(done.stdout)


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"smoke: {problem}")


def smoke(service: str) -> None:
    domain = f"smoke-{uuid.uuid4().hex}"
    # Hits are told by this word, since a service may rephrase the rest.
    word = f"kestrel{domain[-8:]}"

    def finds(reader: str) -> bool:
        hits = mempin(service, reader, "search", f"Who has a bicycle named {word}?")["items"]
        return any(word in hit["content"].lower() for hit in hits)

    written = mempin(service, domain, "write", f"My bicycle is named {word}.")
    require(written["stored"], "the memory was not stored")
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not finds(domain):
            require(time.monotonic() < deadline, "the memory was never found")
            time.sleep(PAUSE_SECONDS)
        require(not finds(f"{domain}-other"), "another domain found the memory")
    finally:
        erased = mempin(service, domain, "forget", "--", written["id"])["erased"]
    require(erased == 1, f"the memory is still in {domain}")
    print(f"smoke: {service} passed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=["mnemoverse", "past", "supermemory"])
    smoke(parser.parse_args().service)
