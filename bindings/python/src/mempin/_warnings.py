"""Warnings go to a logger, since `warnings` can be set to raise, and would then fail a chat."""

_warned: dict[str, object] = {}
"""For the whole process, since a server makes a memory for each request."""


def warn_once(message: str) -> None:
    import logging  # Slow to load, and seldom needed.

    # One step, so that of several threads only one is first.
    if _warned.setdefault(message, mine := object()) is mine:
        logging.getLogger("mempin").warning("mempin: %s", message)
