name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: debian:12
      options: --privileged --init --shm-size 2g --volume /var/lib/containers # the tests start sandboxes and containers
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
