# bridge's service image, with Ray and S3. Build that image first, as docker/service.Dockerfile says.
FROM bridge
USER root
# KubeRay's probes need wget and Ray's dashboard agent.
RUN apt-get update -q && apt-get install -qy --no-install-recommends wget && rm -rf /var/lib/apt/lists/* \
    && /opt/venv/bin/pip install --no-cache-dir 'ray[default]==2.61.0' s3fs
USER 1000:1000
