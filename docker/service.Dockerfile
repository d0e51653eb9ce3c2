# The whole service, with the apps and Chromium. From the repository's root:
#   docker build -f docker/service.Dockerfile -t bridge .
# docs/providers.md shows how to run it.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM ${BASE}

COPY docker/packages.txt /tmp/packages.txt
RUN apt-get update -q \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends -o Dpkg::Use-Pty=0 \
        bubblewrap ca-certificates chromium chromium-headless-shell dbus-x11 libegl1 libgl1 python3-venv tini \
        $(grep -v '^#' /tmp/packages.txt) \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home bridge \
    && install -d -o bridge -m 700 /data

COPY pyproject.toml README.md LICENSE /src/
COPY bridge /src/bridge
COPY apps /src/apps
COPY docker /src/docker
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir '/src[daytona]'

USER 1000:1000
ENV PATH=/opt/venv/bin:/usr/bin:/bin BRIDGE_HOME=/data BRIDGE_HOST=0.0.0.0
VOLUME /data
EXPOSE 8007
# tini reaps the helpers that Chromium leaves behind.
ENTRYPOINT ["tini", "--", "bridge"]
CMD ["serve"]
