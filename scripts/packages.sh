#!/usr/bin/env bash
# Installs those of a group's Debian packages that are missing. None of them starts a service.
# Usage: packages.sh build|haproxy|image|lint|node|sanitize|test
set -euo pipefail

case "${1:-}" in
build)
  wanted=(clang-22 cmake ninja-build ccache libcaf-dev libboost1.81-dev libboost-url1.81-dev
    rapidjson-dev libssl-dev libyaml-dev libcli11-dev libfmt-dev libinih-dev libjemalloc-dev
    libpcre2-dev libpugixml-dev prometheus-cpp-dev librapidcheck-dev ca-certificates dpkg-dev file)
  ;;
# Only the libraries that it loads: scripts/sandbox-tools.sh unpacks the program.
haproxy) wanted=(liblua5.3-0 libopentracing-c-wrapper0 libpcre2-8-0 libsystemd0) ;;
image) wanted=(buildah mmdebstrap) ;;
lint) wanted=(clang-format-19 clang-tidy-22 lua-check shellcheck) ;;
node) wanted=(nodejs npm) ;;
sanitize) wanted=(libclang-rt-22-dev llvm-22) ;;
test) wanted=(bsdutils chromium curl fish zsh) ;;
*)
  echo "usage: $0 build|haproxy|image|lint|node|sanitize|test" >&2
  exit 2
  ;;
esac

if ! command -v dpkg-query >/dev/null; then
  echo "==> This is not Debian; assuming the equivalents of: ${wanted[*]}"
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Please run, as root: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "==> Installing Debian packages: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
