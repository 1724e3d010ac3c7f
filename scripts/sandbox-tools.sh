#!/usr/bin/env bash
# Links the programs that the sandbox and the tests need into one folder. They come from
# KUBEBUILDER_ASSETS or PATH if they are there, and otherwise from conda-forge or Debian, into the
# user's cache. With "moto", it links only moto's server, which comes from PyPI; with "lint", only actionlint;
# and with "traefik", only Traefik.
# Usage: sandbox-tools.sh FOLDER [moto|lint|traefik]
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

# unpack PROGRAM PATH_IN_PACKAGE PACKAGE...: takes a program from the first of these packages that
# Debian has. Installing it would start a server. Package lists of our own make root needless.
unpack() (
  local folder=$cache/$1 program=$1 path=$2 package
  shift 2
  [[ ! -x $folder/$program ]] || return 0
  echo "==> Unpacking $program from Debian's package into $folder"
  mkdir -p "$folder/download/lists/partial"
  cd "$folder/download"
  local apt=(-qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${apt[@]}" update
  for package; do
    if [[ -n $(apt-cache "${apt[@]}" show "$package" 2>/dev/null) ]]; then break; fi
  done
  apt-get "${apt[@]}" download "$package"
  dpkg-deb --extract "$package"_*.deb .
  mv "$path" "$folder"
  rm -rf "$folder/download"
)

# provide_from_debian PROGRAM PATH_IN_PACKAGE PACKAGE...
provide_from_debian() {
  local found
  if found=$(locate "$1"); then
    ln -sfn "$found" "$tools/$1"
  elif locate apt-get >/dev/null; then
    unpack "$@"
    ln -sfn "$cache/$1/$1" "$tools/$1"
  else
    echo "==> $1 is not on PATH. Whatever needs it will fail" >&2
  fi
}

# EC2 needs none of moto's extras, only Flask to serve it. Botocore's models shape its replies.
provide_moto() {
  local version=5.2.7 python
  local venv=$cache/moto-$version
  # A venv breaks when the Python that made it goes.
  if [[ ! -e $venv/.complete || ! -x $venv/bin/python ]]; then
    if ! python=$(locate python3) ||
      ! "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
      install_from_conda "$cache/python-3.12" python=3.12
      python=$cache/python-3.12/bin/python3
    fi
    echo "==> Installing moto $version from PyPI into $venv"
    "$python" -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
      "moto==$version" boto3==1.45.8 botocore==1.45.8 flask==3.1.3 flask-cors==6.0.5
    touch "$venv/.complete"
  fi
  ln -sfn "$venv/bin/moto_server" "$tools/moto_server"
}

# go_root GO: where the Go that the test module needs is. GO fetches it if it is older itself.
go_root() (
  cd "$(dirname "$0")/../test"
  export GOTOOLCHAIN=auto PATH=$search_path
  "$1" list -m >/dev/null && "$1" env GOROOT
)

# Debian 12's Go is too old to read the test module, or to fetch a newer Go for it.
provide_go() {
  local root
  if ! root=$(go_root go 2>/dev/null); then
    install_from_conda "$cache/go-1.26" 'go-nocgo>=1.26'
    root=$(go_root "$cache/go-1.26/bin/go")
  fi
  ln -sfn "$root/bin/go" "$root/bin/gofmt" "$tools"
}

if [[ ${2:-} == moto ]]; then
  provide_moto
  exit
fi

if [[ ${2:-} == lint ]]; then
  provide actionlint actionlint 'actionlint>=1.7.12'
  exit
fi

if [[ ${2:-} == traefik ]]; then
  provide traefik-3.7 traefik traefik=3.7
  exit
fi

provide etcd etcd etcd
provide kubernetes-1.34 "kube-apiserver kube-controller-manager kubectl" \
  kubernetes-server=1.34 kubernetes-client=1.34
provide helm helm kubernetes-helm
provide oauth2-proxy oauth2-proxy oauth2-proxy=7.15

# After Debian 12 promtool has a package of its own.
provide_from_debian promtool usr/bin/promtool promtool prometheus
locate haproxy >/dev/null || "$(dirname "$0")/packages.sh" haproxy
provide_from_debian haproxy usr/sbin/haproxy haproxy

provide_go
