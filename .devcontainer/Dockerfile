# Debian with all that the chapters, the labs and the grader use. docs/README.md shows how to run it.
FROM debian:bookworm

RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    build-essential clang libclang-rt-dev libcriterion-dev pkg-config git patch unzip zip \
    gdb strace valgrind tcpdump iproute2 procps netcat-openbsd curl jq redis-server redis-tools \
    man-db manpages manpages-dev less nano sudo ca-certificates

RUN useradd --create-home --shell /bin/bash learner && \
    echo 'learner ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/learner

ENV LANG=C.UTF-8
USER learner
WORKDIR /course
