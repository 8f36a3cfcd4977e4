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
          - { platform: linux-x86_64, os: ubuntu-24.04, shell: bash, device: "ON" }
          - { platform: linux-aarch64, os: ubuntu-24.04-arm, shell: bash, device: "ON" }
          - { platform: macos-aarch64, os: macos-15, shell: bash, device: "OFF" }
          - { platform: macos-x86_64, os: macos-15-intel, shell: bash, device: "OFF" }
          - { platform: windows-x86_64, os: windows-2022, shell: "msys2 {0}", device: "OFF" }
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

  artifacts:
    name: Artifacts with all six libraries
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/package all
      - run: scripts/test-cross --jar build/kernlift.jar linux-aarch64 linux-arm
      - uses: actions/upload-artifact@v4
        with: { name: repository, path: build/repository }
      - uses: actions/upload-artifact@v4
        with: { name: jar, path: build/kernlift.jar }

  # The cross-compiled libraries are the ones that users get, so each is tried on a real machine.
  jar:
    needs: artifacts
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    name: The jar on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { name: jar }
      - name: Translate the matmul, which needs the library and no device
        run: |
          javac -g -d classes -cp kernlift.jar samples/matmul/src/main/java/matmul/*.java
          java -jar kernlift.jar explain matmul.Product --class-path classes --device none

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
          - scripts/test-drivers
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
