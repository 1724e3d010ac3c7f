# scripts/image.sh gives another base where it cannot pull this one.
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS build
WORKDIR /src
COPY scripts/packages.sh scripts/
RUN scripts/packages.sh build
COPY . .
RUN --mount=type=cache,target=/ccache export CCACHE_DIR=/ccache \
    && cmake --preset release \
    && cmake --build --preset release --target troupe --parallel "$(nproc)" \
    && cmake --install build-release --prefix /staged --strip

FROM $BASE
# test/e2e/packaging checks this list against the libraries that the program loads. `troupe fallback` runs haproxy.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates \
        haproxy \
        libboost-url1.81.0 \
        libc6 \
        libcaf-core0.17 \
        libfmt9 \
        libgcc-s1 \
        libinih1 \
        libjemalloc2 \
        libprometheus-cpp-core1.0 \
        libpugixml1v5 \
        libssl3 \
        libstdc++6 \
        libyaml-0-2 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged /usr/local
# A number, since the kubelet cannot tell whether a name is root.
USER 65532:65532
EXPOSE 8080 8443
ENTRYPOINT ["troupe"]
CMD ["start"]
