# Shared by the scripts that build for another platform, and source this from the repository's root.
# Each keeps its downloads, so a second run is quicker. They stay outside the repository: Wine's
# folder links to the root of the disk, and building the sdist would follow that.
work=${XDG_CACHE_HOME:-$HOME/.cache}/ndsift/$(basename "$0")
build=$PWD/build/$(basename "$0")
mkdir -p "$work"
python_version=3.12

step() { printf '\n== %s (at %ss)\n' "$1" "$SECONDS"; }

install_debian() {
    if ! dpkg -s "$@" &>/dev/null; then
        apt-get update -qq
        apt-get install -qq -y --no-install-recommends "$@" >/dev/null
    fi
}

# Usage: install_python FOLDER [micromamba's arguments]
install_python() {
    [[ -d $work/$1 ]] || micromamba create -y --override-channels -c conda-forge \
        -p "$work/$1" "python=$python_version" "${@:2}" >/dev/null
}

# Puts CMake and these packages on the path, in a Python for this machine.
install_tools() {
    install_python tools pip
    PATH=$work/tools/bin:$PATH
    pip install -q --root-user-action=ignore cmake ninja "$@"
}

# Usage: install_test_packages WHEEL_PLATFORM [package ...]
install_test_packages() {
    [[ -d $work/site ]] || pip install -q --root-user-action=ignore --only-binary :all: \
        --target "$work/site" --platform "$1" numpy pytest hypothesis threadpoolctl "${@:2}"
}

# Builds the package into $work/site. Usage: build_extension SUFFIX [CMake's arguments]
build_extension() {
    cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSKBUILD=2 -DNDSIFT_WERROR=ON \
        -DCMAKE_MODULE_PATH="$(echo "$work"/tools/lib/python$python_version/site-packages/cython_cmake/cmake)" \
        -DPython_EXECUTABLE="$work/tools/bin/python" -DCMAKE_INSTALL_MESSAGE=NEVER \
        -DPython_NumPy_INCLUDE_DIR="$work/site/numpy/_core/include" "${@:2}"
    cmake --build "$build" -- --quiet
    rm -rf "$work/site/ndsift"
    cp -r package/ndsift "$work/site"
    rm -f "$work"/site/ndsift/*.so
    cmake --install "$build" --prefix "$work/site"
    # CMake has named it for the Python that ran the build.
    mv "$work"/site/ndsift/_core*"$1" "$work/core"
    mv "$work/core" "$work/site/ndsift/_core$1"
}
