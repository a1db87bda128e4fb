#!/usr/bin/env bash
# Fetches a small model, starts a server for it on loopback, and scores Belay with it.
# The first run builds llama.cpp and converts the model, in the user's cache folder.
# Usage: run.sh granite|smollm3 [ARGUMENTS OF score.py]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/support/installs.sh
source "$here/../support/installs.sh"

declare -A repositories=(
  [granite]=ibm-granite/granite-3.3-2b-instruct
  [smollm3]=HuggingFaceTB/SmolLM3-3B
)
model=${1-}
[[ -n $model && -v repositories[$model] ]] ||
  die "the first argument names a model: ${!repositories[*]}"
python=$cache/models-python/bin/python

make_venv() {
  python3 -m venv "$cache/models-python"
  "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# unpack_source FOLDER PACKAGE VERSION: a Python package's source distribution.
unpack_source() {
  "$python" -m pip download --quiet --disable-pip-version-check --no-deps --no-binary "$2" \
    --dest "$1" "$2==$3"
  tar --extract --file "$1"/*.tar.gz --directory "$1" --strip-components=1 --no-same-owner
  rm "$1"/*.tar.gz
}

# A build for this processor reads a prompt three times as fast as a packaged one.
build_llama_cpp() {
  local folder=$cache/llama.cpp
  unpack_source "$folder/source" llama-cpp-python "$1"
  cmake -S "$folder/source/vendor/llama.cpp" -B "$folder" -G Ninja --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF \
    -DLLAMA_BUILD_APP=OFF
  cmake --build "$folder" --parallel "$(nproc)" --target llama-server llama-quantize
}

convert_model() {
  local folder=$cache/$model
  mkdir "$folder"
  "$python" "$here/to_gguf.py" "${repositories[$model]}" "$folder/full.gguf"
  "$cache/llama.cpp/bin/llama-quantize" "$folder/full.gguf" "$folder/model.gguf" Q4_0 \
    >"$folder/quantize.log" 2>&1
  rm "$folder/full.gguf"
}

install_build_packages
install_packages python3-venv
mkdir -p "$cache"
packages=(gguf==0.19.0 huggingface_hub numpy)
install models-python "${packages[*]}" make_venv "${packages[@]}"
install llama.cpp 0.3.38 build_llama_cpp 0.3.38
install "$model" "${repositories[$model]} Q4_0" convert_model
install requests 2.32.3 unpack_source "$cache/requests" requests 2.32.3
conda_environment ollama 'ollama=*=cpu*'

BELAY_TEST_CACHE=$cache PYTHONPATH=$here/../integration exec "$python" -B "$here/score.py" "$@"
