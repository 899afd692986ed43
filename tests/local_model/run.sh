#!/bin/sh
# Reviews one demo test with a real, tiny model. It proves the protocol and the quote check, not judgement.
set -eu

work=${LOCAL_MODEL_FOLDER:-.local-model}
port=${LOCAL_MODEL_PORT:-18089}
mkdir -p "$work"

if [ ! -x "$work/llama/bin/llama-server" ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, which fetches llama.cpp (1 GB)." >&2; exit 1; }
    micromamba create -y -q -p "$work/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$work/smol.gguf" ]; then
    python3 -m venv "$work/venv"
    "$work/venv/bin/pip" install -q huggingface_hub gguf
    "$work/venv/bin/python" tests/local_model/smollm2_to_gguf.py "$work/smol.draft"
    mv "$work/smol.draft" "$work/smol.gguf"
fi

"$work/llama/bin/llama-server" -m "$work/smol.gguf" --alias smol --host 127.0.0.1 --port "$port" \
    -c 8192 -np 1 >"$work/server.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
until curl -fs "http://127.0.0.1:$port/health" >/dev/null; do
    kill -0 $server
    sleep 1
done

.venv/bin/e2eval demo --output reports/local-model --resume --mode basic --limit 1 --live --model smol \
    --base-url "http://127.0.0.1:$port/v1" --model-concurrency 1 --timeout 1800 --no-llm-cache
.venv/bin/e2eval calibrate --evaluation reports/local-model
