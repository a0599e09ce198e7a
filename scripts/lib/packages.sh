# shellcheck shell=bash
# Installs what is missing from Debian, conda-forge or PyPI. Nothing present needs the network.

# A step's log is shown only on failure, so its runner lends a descriptor for these notices.
announce() { printf 'installing %s\n' "$*" >&"${PC_NOTICE_FD:-2}"; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        say "this needs root, and there is no sudo: $*"
        return 1
    fi
}

# in_turn NAME COMMAND...: two checks run at once, but only one may use each installer.
in_turn() {
    mkdir -p "$PC_CACHE"
    { flock 8 && "${@:2}" 8>&-; } 8>"$PC_CACHE/$1.lock"
}

apt_get() {
    in_turn apt quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -y -q --no-install-recommends -o DPkg::Lock::Timeout=600 "$@"
}

# try_apt PACKAGE...: returns non-zero if they cannot be had.
try_apt() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    have apt-get || return 1
    announce "from Debian: ${missing[*]}"
    # The first try fails when the package lists are absent or stale.
    apt_get install "${missing[@]}" 2>/dev/null ||
        { apt_get update && apt_get install "${missing[@]}"; }
}

need_apt() { try_apt "$@" || die "could not install these Debian packages; install them or their like: $*"; }

# need_command COMMAND [PACKAGE]: a command from anywhere will do.
need_command() { have "$1" || need_apt "${2:-$1}"; }

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# conda_environment NAME PACKAGE...: makes $PC_CACHE/conda/NAME hold these packages.
conda_environment() {
    local folder=$PC_CACHE/conda/$1 client
    shift
    [[ $(cat "$folder/.requested" 2>/dev/null) != "$*" ]] || return 0
    client=$(conda_client) || die "install micromamba, mamba or conda, to get from conda-forge: $*"
    announce "from conda-forge into $folder: $*"
    rm -rf "$folder"
    in_turn conda quietly "$client" create --yes --quiet --prefix "$folder" --override-channels \
        --channel conda-forge "$@" || die "could not install from conda-forge: $*"
    echo "$*" >"$folder/.requested"
}

need_conda() {
    conda_environment "$@"
    export PATH=$PC_CACHE/conda/$1/bin:$PATH
}

# pip_environment FOLDER REQUIREMENT...: adds these to a virtual environment.
pip_environment() {
    local folder=$1 requirement missing=()
    shift
    if [[ ! -f $folder/.requested ]] || ! "$folder/bin/python" -c '' 2>/dev/null; then
        python3 -c 'import ensurepip' 2>/dev/null || need_apt python3-venv
        python3 -m venv --clear "$folder"
        touch "$folder/.requested"
    fi
    for requirement; do
        grep -qxF -- "$requirement" "$folder/.requested" || missing+=("$requirement")
    done
    ((${#missing[@]})) || return 0
    announce "from PyPI into $folder: ${missing[*]}"
    quietly "$folder/bin/python" -m pip install "${missing[@]}" ||
        die "could not install from PyPI: ${missing[*]}"
    printf '%s\n' "${missing[@]}" >>"$folder/.requested"
}

need_pip() {
    pip_environment "$PC_CACHE/venv" "$@"
    export PATH=$PC_CACHE/venv/bin:$PATH
}
