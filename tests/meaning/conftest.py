import sys
from pathlib import Path

# The benchmarks' wrapper over the ABI, whose search fails when it is degraded.
sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
