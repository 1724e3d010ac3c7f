#!/usr/bin/env bash
# Links the programs that the sandbox needs into one folder. They come from KUBEBUILDER_ASSETS or
# PATH if they are there, and otherwise from conda-forge, into the user's cache.
# Usage: sandbox-tools.sh FOLDER
set -euo pipefail

mkdir -p "$1"
tools=$(realpath "$1")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/troupe
# The folder itself is left out, so that no link ever points at itself.
search_path=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}${PATH//"$tools:"/}

locate() { PATH=$search_path command -v "$1"; }

# install_from_conda PREFIX PACKAGE...
install_from_conda() {
  local prefix=$1 conda
  shift
  [[ ! -e $prefix/.complete ]] || return 0
  if ! conda=$(locate micromamba || locate conda); then
    echo "Please install micromamba or conda, or put these on PATH: $*" >&2
    exit 1
  fi
  echo "==> Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
  touch "$prefix/.complete"
}

# provide NAME "PROGRAM..." PACKAGE...: if one program is missing, all are installed, so that their
# versions match.
provide() {
  local prefix=$cache/$1 programs program
  read -ra programs <<<"$2"
  shift 2
  local from=$search_path
  for program in "${programs[@]}"; do
    locate "$program" >/dev/null || from=$prefix/bin
  done
  [[ $from == "$search_path" ]] || install_from_conda "$prefix" "$@"
  for program in "${programs[@]}"; do
    ln -sfn "$(PATH=$from command -v "$program")" "$tools/$program"
  done
}

provide etcd etcd etcd
provide kubernetes-1.34 "kube-apiserver kube-controller-manager kubectl" \
  kubernetes-server=1.34 kubernetes-client=1.34
provide helm helm kubernetes-helm

# Debian 12's Go is too old to read the test module, or to fetch a newer Go for it.
if (cd "$(dirname "$0")/../test" && PATH=$search_path go list -m) >/dev/null 2>&1; then
  rm -f "$tools/go" "$tools/gofmt"
else
  install_from_conda "$cache/go-1.26" 'go-nocgo>=1.26'
  ln -sfn "$cache/go-1.26/bin/go" "$cache/go-1.26/bin/gofmt" "$tools"
fi
