import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# As scripts/env does, for the scripts that these tests run from other folders.
os.environ["NODE_PATH"] = str(ROOT / "node_modules")
os.environ["RUBYLIB"] = f"{ROOT}/bindings/ruby/lib:{ROOT}/build/ruby"
