# Tests and builds everything that users download. A tag such as v0.2.0 also makes a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  LOOPWOOD_SILENT: "1"

jobs:
  desktop:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program for Linux needs a glibc as new as the one that it was built with.
          - { system: Linux, runner: ubuntu-22.04, targets: x86_64-unknown-linux-gnu }
          - { system: Windows, runner: windows-latest, targets: x86_64-pc-windows-msvc }
          - { system: macOS, runner: macos-latest, targets: aarch64-apple-darwin x86_64-apple-darwin }
    env:
      SYSTEM: ${{ matrix.system }}
      TARGETS: ${{ matrix.targets }}
      # A player's computer may lack Microsoft's C runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - name: Test
        run: scripts/test
      - name: Build
        run: |
          for target in $TARGETS; do
            rustup target add "$target"
            cargo build --locked --release --target "$target" -p loopwood
            cargo build --locked --release --target "$target" -p loopwood-ffi
          done
      - name: Collect
        run: |
          mkdir -p "dist/$SYSTEM"
          cp hosts/ffi/include/loopwood.h LICENSE-APACHE LICENSE-MIT "dist/$SYSTEM"
          case $SYSTEM in
            Linux) cp target/*/release/{loopwood,libloopwood_ffi.{so,a}} dist/Linux ;;
            Windows) cp target/*/release/{loopwood.exe,loopwood_ffi.{dll,dll.lib,lib}} dist/Windows ;;
            macOS)
              for file in loopwood libloopwood_ffi.{dylib,a}; do
                lipo -create target/*/release/"$file" -output "dist/macOS/$file"
              done
              install_name_tool -id @rpath/libloopwood_ffi.dylib dist/macOS/libloopwood_ffi.dylib
              codesign --force --sign - dist/macOS/{loopwood,libloopwood_ffi.dylib} ;;
          esac
          "dist/$SYSTEM/loopwood" test tests/scenes
          # An artifact does not keep a file's permissions, but a tarball in it does.
          tar -czf "loopwood-$SYSTEM.tar.gz" -C dist "$SYSTEM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: loopwood-*.tar.gz

  android:
    name: Android
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - name: Test the library's set-up, and the sound on ARM
        run: scripts/test-android && scripts/test-targets
      - name: Build
        run: |
          source scripts/setup
          ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME use_ndk
          cargo build --locked --release --target aarch64-linux-android -p loopwood-ffi
          mkdir -p dist/Android
          cp target/*/release/libloopwood_ffi.{so,a} hosts/ffi/include/loopwood.h LICENSE-* dist/Android
          [[ $(readelf -lW dist/Android/*.so | awk '$1 == "LOAD" { print $NF }' | sort -u) == 0x4000 ]]
          tar -czf loopwood-Android.tar.gz -C dist Android
      - uses: actions/upload-artifact@v4
        with:
          name: Android
          path: loopwood-*.tar.gz

  unity:
    name: Unity package
    needs: [desktop, android]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - name: Test the C library and the package
        run: scripts/test-ffi && scripts/test-unity
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Build
        run: |
          mkdir libraries
          for archive in loopwood-*.tar.gz; do tar -xzf "$archive" -C libraries; done
          scripts/unity-package libraries
      - uses: actions/upload-artifact@v4
        with:
          name: Unity
          path: target/unity/*.tgz

  publish:
    name: Draft release
    if: github.ref_type == 'tag'
    needs: unity
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Tag the Unity package, for its git URL
        run: |
          tar -xzf dist/*.tgz -C dist
          git read-tree --empty
          git --work-tree dist/package add --all --force
          commit=$(git -c user.name=Loopwood -c user.email= commit-tree "$(git write-tree)" -m "Build $GITHUB_REF_NAME for Unity")
          git push origin "$commit:refs/tags/unity-$GITHUB_REF_NAME"
      - name: Attach the downloads
        run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md dist/*.tar.gz dist/*.tgz
