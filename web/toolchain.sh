#!/usr/bin/env bash
# Installs Emscripten into FOLDER/tools, and builds CPython for WebAssembly in FOLDER/cpython.
# It takes minutes, and nothing outside FOLDER changes. JOBS is the number of cores to use.
set -euo pipefail
mkdir -p "${1:?usage: toolchain.sh FOLDER}"
cd "$1"

EMSCRIPTEN=4.0.9
BINARYEN_VERSION=121 # the one that comes with that Emscripten is too old to optimise its output
PYTHON=3.11.2
PYTHON_SHA256=2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849
# Of the C library's optional functions, CPython gets only these. That makes it smaller, and spares
# `configure` a link for each of 250 others.
FUNCTIONS="acosh|asinh|atanh|erfc?|expm1|log1p|log2|clock|clock_gettime|clock_getres|nanosleep|mktime|timegm"
FUNCTIONS+="|strftime|dup2?|getpid|getentropy|getpagesize|sysconf|lstat|opendir|mmap|mbrtowc|memrchr|wmemcmp|snprintf"

# Debian keeps the release's own archive, and its mirrors are within reach of more build machines.
source_from_debian() {
  local sources=/etc/apt/sources.list.d/debian.sources
  [[ -f $sources ]] || return 1
  mkdir -p apt/lists/partial apt/sources
  sed 's/^Types: .*/Types: deb-src/' $sources >apt/sources/debian.sources
  local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList=/dev/null
    -o Dir::Etc::SourceParts="$PWD/apt/sources" -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt")
  "${apt[@]}" update && "${apt[@]}" source --download-only --tar-only "python${PYTHON%.*}" &&
    mv "python${PYTHON%.*}_$PYTHON.orig.tar.gz" cpython.tgz
}

if [[ ! -x binaryen/bin/wasm-opt ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "make web installs Emscripten with micromamba, mamba or conda; install one of them" >&2; exit 1; }
  create=("$conda" create -q -y --override-channels -c conda-forge)
  rm -rf tools binaryen
  "${create[@]}" -p "$PWD/tools" "emscripten=$EMSCRIPTEN" "python=${PYTHON%.*}" nodejs=22
  "${create[@]}" -p "$PWD/binaryen" "binaryen=$BINARYEN_VERSION"
fi
export PATH=$PWD/tools/bin:$PATH EMCC_CORES=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

[[ -f cpython.tgz ]] || source_from_debian ||
  curl -fsSL -o cpython.tgz "https://www.python.org/ftp/python/$PYTHON/Python-$PYTHON.tgz"
sha256sum --quiet -c <<<"$PYTHON_SHA256  cpython.tgz" || { rm cpython.tgz; exit 1; }
rm -rf cpython && mkdir cpython && tar -xzf cpython.tgz -C cpython --strip-components=1
cd cpython

{
  cat Tools/wasm/config.site-wasm32-emscripten
  sed -n "s/.*if you have the \`\([a-zA-Z0-9_]*\)' function.*/\1/p" pyconfig.h.in | grep -vxE "$FUNCTIONS" |
    sed 's/.*/ac_cv_func_&=no/'
} >config.site

# `configure` uses one core, so Emscripten's own libraries are built meanwhile.
EMCC_CORES=1 embuilder build libc libdlmalloc libstubs libc++abi-noexcept &
libraries=$!
CONFIG_SITE=$PWD/config.site emconfigure ./configure -q --host=wasm32-unknown-emscripten --build="$(./config.guess)" \
  --with-emscripten-target=browser --with-build-python=python3 --without-doc-strings --with-pymalloc \
  --with-pkg-config=no --disable-ipv6 OPT="-DNDEBUG -fwrapv -Oz -w"
wait $libraries

# Only the modules that Python starts with. build.py adds those that a search imports.
echo >Modules/Setup.stdlib
emmake make -s -j"$EMCC_CORES" "libpython${PYTHON%.*}.a"
