# One desktop with Inkscape, Impress and GIMP. `bridge image` gathers the files that this copies, and builds it.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM ${BASE}

# The slow layer comes first and depends on the list alone. It leaves out other fonts than ours, and OpenGL's drivers,
# which the display never loads; dbus-x11 keeps systemd out. Older runtimes give the home folder's mode to the
# scratch space that they mount there, which root owns.
COPY packages.txt /opt/bridge/packages.txt
RUN printf '%s\n' force-unsafe-io 'path-exclude /usr/share/doc/*' 'path-include /usr/share/doc/*/copyright' \
        'path-exclude /usr/share/man/*' 'path-exclude /usr/share/locale/*' 'path-exclude /usr/share/fonts/*' \
        'path-exclude /usr/share/inkscape/tutorials/*' 'path-exclude /usr/share/inkscape/examples/*' \
        'path-exclude /usr/share/inkscape/fonts/*' 'path-exclude /usr/lib/*/dri/*' 'path-exclude /usr/lib/*/libLLVM*' \
        'path-exclude /usr/lib/*/libz3*' > /etc/dpkg/dpkg.cfg.d/lean \
    && apt-get update -q \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends -o Dpkg::Use-Pty=0 \
        dbus-x11 $(grep -v '^#' /opt/bridge/packages.txt) \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home --skel /dev/null --shell /bin/false user && chmod 1777 /home/user \
    && printf 'b%.0s' $(seq 32) > /etc/machine-id && echo >> /etc/machine-id \
    && find /usr -xdev -type f -perm /6000 -exec chmod ug-s {} + \
    && ln -s /tmp/.fonts /opt/bridge/fonts

USER 1000:1000
WORKDIR /opt/bridge
ENV HOME=/home/user PATH=/usr/bin:/bin OPENBLAS_NUM_THREADS=1
ENTRYPOINT ["/usr/bin/python3", "-s", "-m", "desktop.server"]

COPY font-store /opt/bridge/font-store
COPY program /opt/bridge
