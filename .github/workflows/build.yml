name: Test and build

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          # The folder needs a glibc as new as the builder's, so Linux builds on the oldest runner.
          - { system: linux-x86_64, runner: ubuntu-22.04 }
          - { system: windows-x86_64, runner: windows-latest }
          - { system: macos-arm64, runner: macos-latest }
    env:
      ARCHIVE: bic-worksheet-${{ matrix.system }}.zip
      UV_PYTHON: "3.11"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.UV_PYTHON }}
      - run: pip install uv

      - name: Install the libraries that the folder carries, and a display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 \
            libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
            libxcb-shape0 libxcb-xkb1 libwayland-client0 libwayland-cursor0 libcups2 \
            fonts-dejavu-core xvfb xauth xdotool

      - name: Show offscreen Qt where the fonts are
        if: runner.os == 'Windows'
        run: echo "QT_QPA_FONTDIR=C:/Windows/Fonts" >> "$GITHUB_ENV"

      - name: Lint, type-check and test
        run: bash .ci/run

      - name: Build the folder
        run: uv run resources/packaging/bundle.py dist

      # Zipped here, since the upload would lose the permissions to run, and the links in a macOS application.
      - name: Zip it, and unpack the zip elsewhere
        working-directory: dist
        run: |
          case "$RUNNER_OS" in
            Linux) zip -qr "$ARCHIVE" bic-worksheet; unzip -q "$ARCHIVE" -d "un packed" ;;
            Windows) 7z a "$ARCHIVE" bic-worksheet; 7z x "$ARCHIVE" "-oun packed" ;;
            macOS) ditto -c -k --keepParent bic-worksheet "$ARCHIVE"; ditto -x -k "$ARCHIVE" "un packed" ;;
          esac

      - name: Start the commands and the window
        run: |
          display=()
          if [ "$RUNNER_OS" = Linux ]; then display=(xvfb-run --auto-servernum); fi
          "${display[@]}" python resources/packaging/try_folder.py "dist/un packed/bic-worksheet"

      - uses: actions/upload-artifact@v4
        with:
          name: bic-worksheet-${{ matrix.system }}
          path: dist/${{ env.ARCHIVE }}
          compression-level: 0
          if-no-files-found: error
