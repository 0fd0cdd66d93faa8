# None of these jobs has been run yet. The first repeats .ci/run; the others are the only builds with
# MSVC and with Apple's toolchain.
name: CI
on: [push, pull_request]

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2 libc6-dev
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - name: GCC 16 and CMake 4.4, over Debian's libraries
        run: |
          micromamba create -qy -p /opt/toolchain -c conda-forge gxx=16 cmake=4.4
          printf '#!/bin/sh\nexec /opt/toolchain/bin/g++ --sysroot=/ "$@"\n' | tee /usr/local/bin/g++ >/usr/local/bin/c++
          chmod +x /usr/local/bin/g++ /usr/local/bin/c++
          ln -s /opt/toolchain/bin/cmake /opt/toolchain/bin/ctest /usr/local/bin
      - run: .ci/run

  other_compilers:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, flags: /EHsc /bigobj }
          - { os: windows-latest, flags: /EHsc /bigobj /arch:AVX2 }
          - { os: macos-latest, flags: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tests
          create-args: -c conda-forge cmake=4.4 eigen=5.0.1 catch2=3.16
          init-shell: bash
      - shell: bash -el {0}
        env:
          CXXFLAGS: ${{ matrix.flags }}
          MSYS2_ENV_CONV_EXCL: CXXFLAGS
        run: |
          cmake -S tests/builds/other_compilers -B build -DCMAKE_BUILD_TYPE=Release
          cmake --build build --config Release
          ctest --test-dir build -C Release --output-on-failure
