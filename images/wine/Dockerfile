# Wine on an Xvfb, with a Windows build of Python and Tk for the native fixture.
ARG BASE=debian:trixie-slim

# Debian has no conda client, so conda's own library for Node finds the packages in python.lock.
FROM $BASE AS parts
RUN [ "$(dpkg --print-architecture)" = amd64 ] || { echo 'The wine surface needs an x86-64 Docker engine.' >&2; exit 1; }
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
      ca-certificates curl npm unzip zstd
WORKDIR /build
COPY authorities.pem fetch-python.sh package.json package-lock.json python.lock ./
RUN ./fetch-python.sh /python
RUN DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends tcc
COPY still-pointer.c .
RUN tcc -shared -nostdlib -o /still-pointer.so still-pointer.c

FROM $BASE
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
      ca-certificates fonts-dejavu-core fonts-liberation fonts-wine procps wine wine64 xvfb \
 && rm -rf /var/lib/apt/lists/*
RUN echo 'orch:x:1000:1000::/home/orch:/bin/bash' >>/etc/passwd \
 && echo 'orch:x:1000:' >>/etc/group \
 && install -d -o 1000 -g 1000 -m 700 /home/orch /orch \
 && install -d -m 1777 /tmp/.X11-unix
COPY --from=parts --chown=1000:1000 /python /opt/python
# Mono and Gecko are turned off, or Wine would offer to download them.
ENV LANG=C.UTF-8 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= \
    WINEPATH='Z:\\opt\\python;Z:\\opt\\python\\Library\\bin'
WORKDIR /home/orch
USER 1000:1000
# The prefix's copies of Wine's libraries become links, which saves 700 MB.
RUN wineboot --init \
 && wine python -m compileall -q -x 'test|lib2to3|idlelib' 'Z:\opt\python\Lib' \
 && wine python -c 'import tkinter' \
 && wineserver --wait \
 && cd .wine/drive_c/windows/system32 \
 && for library in /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/*; do \
      ! cmp -s "$library" "${library##*/}" || ln -sf "$library" .; \
    done
COPY --from=parts /still-pointer.so /usr/local/lib/
ENV DISPLAY=:1 LD_PRELOAD=/usr/local/lib/still-pointer.so
COPY start-desktop.sh /usr/local/bin/
