#!/usr/bin/env bash
# Lints both editor extensions and tests them in the real editors. Needs Linux, Node.js 26 or later and micromamba;
# Chromium and LLVM come from apt if they are missing.
#
#   LL_ANALYZER_SERVER=target/release/ll-analyzer editors/test.sh [nvim|vscode]
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ll-analyzer

fail() {
  echo "editors/test.sh: $*" >&2
  exit 2
}

step() {
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

apt_install() {
  local sudo=()
  [[ $EUID == 0 ]] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# Installs conda-forge packages once, and sets `prefix` to their folder.
conda_install() {
  prefix=$cache/tools-$(cksum <<<"$*" | cut -d ' ' -f 1)
  if [[ ! -e $prefix/complete ]]; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    touch "$prefix/complete"
  fi
}

test_nvim() {
  cd "$work/editors/nvim"
  for version in 0.11 0.12; do
    step "Neovim $version"
    conda_install "nvim=$version"
    "$prefix/bin/nvim" --clean -l test/run.lua
  done
  local runtime=$prefix/share/nvim/runtime

  step "selene, StyLua and lua-language-server"
  conda_install selene=0.29 stylua=2.5 lua-language-server=3.17
  "$prefix/bin/selene" .
  "$prefix/bin/stylua" --check .
  VIMRUNTIME=$runtime "$prefix/bin/lua-language-server" --check . --checklevel Warning \
    --logpath "$work/lua-log" --metapath "$work/lua-meta"
}

test_vscode() {
  cd "$work/editors/vscode"
  step "ESLint, tsc and Prettier"
  npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error
  npm run --silent lint

  step "VS Code"
  command -v chromium chromium-browser google-chrome >/dev/null || apt_install chromium fonts-dejavu-core
  conda_install code-server=4.114
  npm run --silent package
  PATH=$PATH:$prefix/bin npm test --silent
}

editors=${1:-nvim vscode}
[[ $editors =~ ^(nvim|vscode|nvim\ vscode)$ ]] || fail "the argument is nvim or vscode"
[[ -x ${LL_ANALYZER_SERVER:=$repository/target/release/ll-analyzer} ]] ||
  fail "$LL_ANALYZER_SERVER is not a program: run cargo build --release, or set LL_ANALYZER_SERVER"
command -v micromamba >/dev/null || fail "micromamba is needed to install the editors"
LL_ANALYZER_LLVM='' "$LL_ANALYZER_SERVER" llvm >/dev/null || apt_install llvm

# A copy keeps node_modules and the package out of the checkout, and a rebuild from changing the server under a test.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$repository" --exclude node_modules --exclude dist --exclude '*.vsix' -c editors docs/editors.md LICENSE |
  tar -C "$work" -x
cp "$LL_ANALYZER_SERVER" "$work/ll-analyzer"
export LL_ANALYZER_SERVER=$work/ll-analyzer

if [[ $editors == "nvim vscode" ]]; then
  # Neovim is done by the time the browser needs both cores.
  test_nvim >"$work/nvim.log" 2>&1 &
  nvim=$!
  test_vscode &
  vscode=$!
  status=0
  wait "$vscode" || status=$?
  wait "$nvim" || status=$?
  cat "$work/nvim.log"
  [[ $status == 0 ]] || exit "$status"
else
  "test_$editors"
fi
step "All passed"
