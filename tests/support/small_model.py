"""A real language model on loopback: SmolLM2-360M-Instruct, served by conda-forge's llama.cpp."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from postgres import free_port

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
LLAMA_VERSION = "9222"
MODEL, REVISION = "HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951"


def download(name: str) -> Path:
    return Path(hf_hub_download(MODEL, name, revision=REVISION))


def read_json(name: str) -> Any:
    return json.loads(download(name).read_bytes())


def tensors() -> Iterator[tuple[str, NDArray[np.float32]]]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    data = np.memmap(download("model.safetensors"), mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            halves = np.asarray(data[start + first : start + end]).view(np.uint16)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_tokenizer(writer: gguf.GGUFWriter) -> None:
    tokenizer = read_json("tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens]
    )
    gguf.SpecialVocab(download("tokenizer_config.json").parent, load_merges=True).add_to_gguf(
        writer
    )
    writer.add_add_bos_token(False)


def convert(path: Path) -> None:
    config = read_json("config.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_tokenizer(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in tensors():
        # llama.cpp rotates neighbouring rows, where the original rotates a head's two halves.
        count = heads.get(name.split(".")[-2])
        rows = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2) if count else values
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        writer.add_tensor(
            str(names.get_name(name, try_suffixes=[".weight"])),
            gguf.quantize(rows.reshape(values.shape), kind),
            raw_dtype=kind,
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def install() -> tuple[Path, Path]:
    """Gives the server and the model, which stay in .tools/."""
    prefix, model = TOOLS / f"llama-{LLAMA_VERSION}", TOOLS / f"smollm2-{REVISION[:8]}.gguf"
    if not (prefix / "bin/llama-server").exists():
        source = ["--override-channels", "--channel", "conda-forge"]
        package = f"llama.cpp={LLAMA_VERSION}=cpu*"
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        subprocess.run([*create, *source, package], check=True)
    if not model.exists():
        convert(model.with_suffix(".part"))
        model.with_suffix(".part").rename(model)
    return prefix / "bin/llama-server", model


@contextmanager
def serving(threads: int = 1) -> Iterator[dict[str, Any]]:
    """Gives the `extractor` option. Answers are cut short, since this model can loop."""
    server, model = install()
    port = free_port()
    options = f"--jinja --host 127.0.0.1 --port {port} --parallel 1 -c 4096 -n 256 -t {threads}"
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [server, "-m", model, *options.split()], stdout=quiet, stderr=quiet
    ) as run:
        try:
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                if run.poll() is not None:
                    raise RuntimeError(f"{server} ended with the status {run.returncode}")
                time.sleep(0.1)
            yield {"url": f"http://127.0.0.1:{port}/v1", "model": "small", "timeout_ms": 900_000}
        finally:
            run.kill()


def is_ready(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url):
        return True
    return False
