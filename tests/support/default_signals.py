"""A pytest plugin. Under nohup or in the background some signals are ignored, and every program
that a test starts would ignore them too."""

import signal

signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
