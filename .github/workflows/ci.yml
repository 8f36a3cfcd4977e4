name: CI

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, os: ubuntu-24.04, shell: bash, library: libkernlift.so, device: "ON" }
          - { platform: linux-aarch64, os: ubuntu-24.04-arm, shell: bash, library: libkernlift.so, device: "ON" }
          - { platform: macos-aarch64, os: macos-15, shell: bash, library: libkernlift.dylib, device: "OFF" }
          - { platform: windows-x86_64, os: windows-2022, shell: "msys2 {0}", library: kernlift.dll, device: "OFF" }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - if: runner.os == 'Linux'
        run: source scripts/lib/common.sh && need_test_tools
      - if: runner.os == 'macOS'
        run: |
          brew install ninja fmt googletest opencl-headers opencl-clhpp-headers
          echo "CMAKE_PREFIX_PATH=$(brew --prefix opencl-clhpp-headers)" >>"$GITHUB_ENV"
          echo "CXXFLAGS=-isystem $(brew --prefix opencl-headers)/include" >>"$GITHUB_ENV"
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          pacboy: gcc:p cmake:p ninja:p fmt:p gtest:p opencl-headers:p opencl-clhpp:p
      - name: Build
        run: |
          cmake -S . -B build/release -G Ninja -DKERNLIFT_DEVICE_TESTS=${{ matrix.device }}
          cmake --build build/release
          mvn --batch-mode --no-transfer-progress -f java/pom.xml package -Dmaven.test.skip=true
      - name: Run the C++ tests
        run: ctest --test-dir build/release --parallel 4 --output-on-failure --no-tests=error
      - name: Load the library and run the matmul, in Java where there is no device
        env:
          KERNLIFT_FALLBACK: ${{ matrix.device == 'ON' && 'none' || 'all' }}
        run: |
          java -jar build/kernlift.jar devices >build/devices.txt 2>&1 || true
          cat build/devices.txt
          if grep -E 'KL20[01]|Exception' build/devices.txt; then exit 1; fi
          javac -d build/demo -cp build/kernlift.jar samples/matmul/src/main/java/matmul/*.java
          jar --update --file build/kernlift.jar -C build/demo .
          java -cp build/kernlift.jar matmul.Main 200
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: build/release/native/${{ matrix.library }}

  artifacts:
    name: Artifacts with all four libraries
    needs: [checks, platform]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/download-artifact@v4
        with: { path: build/libraries }
      - run: mvn --batch-mode -f java/pom.xml package -Dmaven.test.skip=true -Dcross.dir="$PWD/build/libraries"
      - run: scripts/package --no-build
      - uses: actions/upload-artifact@v4
        with: { name: repository, path: build/repository }

  long:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        command:
          - scripts/sanitize address
          - scripts/sanitize thread
          - scripts/sanitize jni
          - scripts/fuzz-classes --seconds 1800
          - scripts/soak
          - scripts/test-packages
          - scripts/test-cross
          - scripts/test-intel
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ${{ matrix.command }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings-${{ strategy.job-index }}
          path: build/findings
          if-no-files-found: ignore
