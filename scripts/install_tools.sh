#!/bin/sh
# Makes sure that each named program exists: on the PATH, else from a package manager that is present.
# Conda's packages go into .venv, so that they need no root.
set -eu
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH"

have() { command -v "$1" >/dev/null 2>&1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif have sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
        echo "Running: sudo $*" >&2
        sudo "$@"
    else
        return 1
    fi
}

usable() {
    case "$1" in
    ensurepip) "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ;; # Debian's Python comes without it.
    cryptopp) echo '#include <cryptopp/mars.h>' | c++ -E -x c++ - >/dev/null 2>&1 ;; # A library, and no program.
    zlib) echo '#include <zlib.h>' | c++ -E -x c++ - >/dev/null 2>&1 ;;
    libp11) openssl engine pkcs11 >/dev/null 2>&1 ;;
    pkcs11-provider) test -f "$(openssl info -modulesdir)/pkcs11.so" ;;
    sshd | nginx | cryptsetup | knotd) have "$1" || test -x "/usr/sbin/$1" ;;
    openssl-pq) openssl-pq list -kem-algorithms 2>/dev/null | grep -q ML-KEM ;; # OpenSSL 3.5 or later.
    verilator) have verilator && ! verilator --version | grep -q '^Verilator [0-4]\.' ;;
    *) have "$1" ;;
    esac
}

# package PROGRAM MANAGER
package() {
    case "$1:$2" in
    cc:conda) echo c-compiler ;;
    cc:*) echo gcc ;;
    c++:apt-get) echo g++ ;;
    c++:dnf) echo gcc-c++ ;;
    c++:pacman) echo gcc ;;
    c++:conda) echo cxx-compiler ;;
    clang-*:dnf) echo clang-tools-extra ;;
    clang-*:pacman) echo clang ;;
    clang-*:brew) echo llvm ;;
    clang-tidy:conda) echo clang-tools ;;
    cryptopp:apt-get) echo libcrypto++-dev ;;
    cryptopp:dnf) echo cryptopp-devel ;;
    cryptopp:pacman) echo crypto++ ;;
    cryptsetup:apt-get) echo cryptsetup-bin ;;
    systemd-cryptenroll:apt-get) apt-cache show systemd-cryptsetup >/dev/null 2>&1 && echo systemd-cryptsetup || echo systemd ;;
    systemd-cryptenroll:dnf) echo systemd-udev ;;
    systemd-cryptenroll:*) echo systemd ;;
    logger:apt-get) echo bsdutils ;;
    logger:*) echo util-linux ;;
    gpg:dnf) echo gnupg2 ;;
    gpg:*) echo gnupg ;;
    dtc:apt-get) echo device-tree-compiler ;;
    ensurepip:apt-get) "${PYTHON:-python3}" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])' ;;
    riscv64-unknown-elf-gcc:apt-get) echo gcc-riscv64-unknown-elf ;;
    iverilog:brew) echo icarus-verilog ;;
    openssl-pq:conda) echo "openssl>=3.5" ;;
    openssl-pq:*) echo openssl ;;
    pkcs11-tool:*) echo opensc ;;
    p11tool:apt-get) echo gnutls-bin ;;
    p11tool:dnf) echo gnutls-utils ;;
    p11tool:*) echo gnutls ;;
    libp11:apt-get) echo libengine-pkcs11-openssl ;;
    libp11:dnf) echo openssl-pkcs11 ;;
    softhsm2-util:apt-get) echo softhsm2 ;;
    softhsm2-util:*) echo softhsm ;;
    knotd:*) echo knot ;;
    kzonecheck:apt-get) echo knot-dnssecutils ;;
    kzonecheck:*) echo knot ;;
    jarsigner:apt-get) echo default-jdk-headless ;;
    jarsigner:dnf) echo java-devel ;;
    jarsigner:pacman) echo jdk-openjdk ;;
    jarsigner:*) echo openjdk ;;
    ninja:apt-get | ninja:dnf) echo ninja-build ;;
    ssh-keygen:apt-get) echo openssh-client ;;
    sshd:apt-get | sshd:dnf) echo openssh-server ;;
    ssh-keygen:* | sshd:*) echo openssh ;;
    zlib:apt-get) echo zlib1g-dev ;;
    zlib:dnf) echo zlib-devel ;;
    xz:apt-get) echo xz-utils ;;
    *) echo "$1" ;;
    esac
}

# from_backports COMMAND...: runs apt-get with the backports of the system's own Debian mirror, and changes no setting.
from_backports() {
    release=$(. /etc/os-release && echo "$VERSION_CODENAME")
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $release" | head -n 1)
    list=$(mktemp --suffix .list)
    { cat /etc/apt/sources.list 2>/dev/null || true; echo "deb $mirror $release-backports main"; } >"$list"
    as_root apt-get -o "Dir::Etc::SourceList=$list" update -qq && as_root "$@" -o "Dir::Etc::SourceList=$list"
    rm "$list"
}

# install_new_openssl MANAGER: the system's if that is new enough. It stays what `openssl` means.
install_new_openssl() {
    ln -sf "$(command -v openssl)" .venv/bin/openssl-pq
    case "$1" in
    *mamba | conda)
        usable openssl-pq && return
        prefix="$PWD/.venv/tools/openssl-pq"
        "$1" create -q -y -p "$prefix" --override-channels -c conda-forge "$(package openssl-pq conda)" &&
            ln -sf "$prefix/bin/openssl" .venv/bin/openssl-pq
        ;;
    esac
}

# install PROGRAM MANAGER
install() {
    if [ "$1" = openssl-pq ]; then
        install_new_openssl "$2"
        return
    fi
    case "$2" in
    apt-get)
        set -- env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$(package "$1" apt-get)"
        as_root "$@" 2>/dev/null || { as_root apt-get update -qq && as_root "$@"; } || from_backports "$@"
        ;;
    dnf) as_root dnf install -q -y "$(package "$1" dnf)" ;;
    pacman) as_root pacman -S --needed --noconfirm "$(package "$1" pacman)" ;;
    brew) brew install "$(package "$1" brew)" && ln -sf "$(brew --prefix "$(package "$1" brew)")/bin/$1" .venv/bin/ ;;
    *)
        prefix="$PWD/.venv/tools/$1"
        "$2" create -q -y -p "$prefix" --override-channels -c conda-forge "$(package "$1" conda)" &&
            ln -sf "$prefix/bin/$1" .venv/bin/
        ;;
    esac
}

for program in "$@"; do
    for manager in apt-get dnf pacman brew micromamba mamba conda; do
        if ! usable "$program" && have "$manager"; then
            echo "Installing $program with $manager" >&2
            install "$program" "$manager" >/dev/null || true
            hash -r
        fi
    done
    if ! usable "$program"; then
        [ "$program" = verilator ] && needed="Verilator 5" || needed="$program"
        [ "$program" = openssl-pq ] && needed="OpenSSL 3.5 or later, or micromamba,"
        echo "Please install $needed and run this again. Debian's package is $(package "$program" apt-get)." >&2
        exit 1
    fi
done
