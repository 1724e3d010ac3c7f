#!/usr/bin/env bash
# Builds the Dockerfile, pushes the image, or unpacks it for the sandbox. It uses Docker or Podman if one
# works. Otherwise it uses buildah, on a base that mmdebstrap makes, which needs neither a daemon nor a registry.
# Usage: image.sh build IMAGE | push IMAGE | unpack IMAGE FOLDER
# PLATFORM, such as linux/arm64, asks for another processor than this machine's.
set -euo pipefail

source_dir=$(realpath "$(dirname "$0")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/troupe
base=localhost/troupe-base:12

fail() {
  echo "$1" >&2
  exit "${2:-1}"
}

# A client can be installed with no daemon behind it, so each engine is asked for its state.
choose_engine() {
  for engine in docker podman; do
    if "$engine" info >/dev/null 2>&1; then return; fi
  done
  engine=buildah
  "$source_dir/scripts/packages.sh" image
  type -P buildah >/dev/null || fail "Please start Docker, or install Podman, or buildah and mmdebstrap."
}

# The driver vfs works on any filesystem. A store has one driver, so this one is apart from the user's own.
buildah() { command buildah --storage-driver vfs --root "$cache/images" --runroot "$cache/images/run" "$@"; }

bud() { buildah bud --isolation chroot --pull-never "$@"; }

# make_base stands in for debian:12-slim. mmdebstrap copies two files from this machine, which a Pod gets from its node.
make_base() {
  local archive=$cache/base.tar container
  echo "==> Making a Debian 12 base with mmdebstrap"
  # shellcheck disable=SC2016 # mmdebstrap expands it.
  mmdebstrap --quiet --variant=apt \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --customize-hook='truncate --size=0 "$1/etc/resolv.conf" "$1/etc/hostname"' \
    bookworm "$archive"
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$archive" /
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" "$base" >/dev/null
  rm "$archive"
}

build_with_buildah() {
  local native
  native=linux/$(buildah info --format '{{.host.arch}}')
  [[ ${PLATFORM:-$native} == "$native" ]] || fail "Building for $PLATFORM on $native needs Docker or Podman."
  buildah inspect --type image "$base" >/dev/null 2>&1 || make_base
  # vfs keeps each layer whole, so those that a build has replaced must go. A name keeps the first stage's.
  bud --layers --build-arg "BASE=$base" --target build --tag localhost/troupe-build "$source_dir"
  bud --layers --build-arg "BASE=$base" --tag "$1" "$source_dir"
  buildah rmi --prune >/dev/null || echo "The image is built. Some old layers remain in $cache/images." >&2
}

build() {
  echo "==> Building $1 with $engine (some minutes, the first time)"
  if [[ $engine == buildah ]]; then
    build_with_buildah "$1"
  else
    # Before release 23, Docker takes a cache mount only when told to.
    DOCKER_BUILDKIT=1 "$engine" build ${PLATFORM:+--platform "$PLATFORM"} --tag "$1" "$source_dir"
  fi
}

push() { "$engine" push "$1"; }

# unpack writes the image's files to rootfs/ in the folder, and its configuration to config.json.
unpack() {
  local image=$1 folder=$2 container
  echo "==> Unpacking $image into $folder"
  rm -rf "$folder/rootfs"
  mkdir -p "$folder/rootfs"
  if [[ $engine == buildah ]]; then
    buildah inspect --type image --format '{{printf "%s" .Config}}' "$image" >"$folder/config.json"
    # With no instruction after FROM, buildah 1.28 leaves its working container behind.
    printf 'FROM %s\nLABEL unpacked=true\n' "$image" |
      bud --quiet --output "type=local,dest=$folder/rootfs" --file - "$folder/rootfs" >/dev/null
  else
    "$engine" image inspect --format '{{json .}}' "$image" >"$folder/config.json"
    container=$("$engine" create "$image")
    "$engine" export "$container" | tar --extract --directory "$folder/rootfs"
    "$engine" rm "$container" >/dev/null
  fi
}

case "${1:-} $#" in
"build 2" | "push 2" | "unpack 3") ;;
*) fail "usage: $0 build IMAGE | push IMAGE | unpack IMAGE FOLDER" 2 ;;
esac
choose_engine
"$@"
