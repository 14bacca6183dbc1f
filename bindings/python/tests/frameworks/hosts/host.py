"""One way to drive each real framework with its fake model.

A script is the model's replies in order: an answer's text, or a list of (tool, arguments).
"""

import asyncio
import itertools
from dataclasses import dataclass

INSTRUCTIONS = "Be brief."
IMAGE = "data:image/png;base64,AAAA"


@dataclass
class Result:
    text: str
    structured: object
    failed: bool


class Host:
    """An agent in one conversation. `say` and `decide` run it until it answers or asks."""

    instructions = INSTRUCTIONS  # As the model gets them.
    recalls_after_answering = False

    def __init__(self, mode, memory, script, recall=None, capture=False, tools=None):
        self.mode, self.memory, self.tool_options = mode, memory, tools or {}
        self.context = None  # The application's, for each run.
        ids = (f"call_{n}" for n in itertools.count())
        self.script = [
            step if isinstance(step, str) else [(*call, next(ids)) for call in step]
            for step in script
        ]
        self.systems = []  # Of each model call.
        self.prompts = []  # The same, and then each message as text.
        self.pending = []  # The arguments of the calls that await approval.
        self.results = {}
        self.build(recall, capture)

    def opening(self, profile):
        """How each request starts."""
        return f"{self.instructions}\n\n{profile}"

    @property
    def openings(self):
        return self.systems

    def say(self, prompt):
        return self.go(self.start(prompt))

    def decide(self, approved):
        return self.go(self.resume(approved))

    def go(self, given):
        return self.run(given) if self.mode == "sync" else asyncio.run(self.arun(given))
