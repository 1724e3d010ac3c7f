# On a tag such as v0.3.0, publishes the image for amd64 and arm64, and the chart, to GitHub's registry.
# `make lint` checks this file with actionlint. It has not run on GitHub.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read
  packages: write

defaults:
  run:
    shell: bash

jobs:
  names:
    runs-on: ubuntu-24.04
    outputs:
      registry: ${{ steps.names.outputs.registry }}
      version: ${{ steps.names.outputs.version }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
      - name: Check that the program and the chart have the tag's version
        id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          grep --fixed-strings "project(troupe VERSION $version " CMakeLists.txt
          grep --fixed-strings --line-regexp "version: $version" helm/Chart.yaml
          grep --fixed-strings --line-regexp "appVersion: $version" helm/Chart.yaml
          echo "version=$version" >>"$GITHUB_OUTPUT"
          # An image's name has no capitals, and an owner's may.
          echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"

  # Each image is built on its own processor, since the compiler would take hours under emulation.
  image:
    needs: names
    strategy:
      matrix:
        include:
          - {architecture: amd64, runner: ubuntu-24.04}
          - {architecture: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    env:
      IMAGE: ${{ needs.names.outputs.registry }}/troupe:${{ needs.names.outputs.version }}-${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
      - run: make image
      - name: Check that both programs start in it
        run: |
          docker run --rm --read-only --cap-drop ALL "$IMAGE" version
          docker run --rm --read-only --cap-drop ALL --entrypoint haproxy "$IMAGE" -v
      - name: Push it
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          make push

  publish:
    needs: [names, image]
    runs-on: ubuntu-24.04
    env:
      REGISTRY: ${{ needs.names.outputs.registry }}
      VERSION: ${{ needs.names.outputs.version }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
      - name: Package a chart that names the image
        run: |
          sed --in-place "s|^  repository: \"\"$|  repository: $REGISTRY/troupe|" helm/values.yaml
          helm template helm/ >/dev/null # The chart does not render without that name.
          helm package helm/
      - name: Sign in
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - name: Give both images one tag, and show its digest
        run: |
          image=$REGISTRY/troupe:$VERSION
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          docker buildx imagetools inspect "$image" | tee --append "$GITHUB_STEP_SUMMARY"
      - name: Push the chart
        run: helm push "troupe-$VERSION.tgz" "oci://$REGISTRY/charts"
