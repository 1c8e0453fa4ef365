# conda-forge environments, made on demand and without root.
# shellcheck disable=SC2154 # root comes from common.sh

micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0

# An environment's path is written unquoted into its compiler's link flags and its pkg-config files.
is_plain_path() {
  [[ $1 != *[[:space:]\"\'\\\$\`\;,:\#%\&\|\<\>\(\)\*\?\[\]]* ]]
}

environments_folder() {
  local folder=${VERTO_ENVIRONMENTS:-$root/.environments}
  if [[ -z ${VERTO_ENVIRONMENTS-} ]] && ! is_plain_path "$folder"; then
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/verto/$(sha256 <<< "$root" | cut -c 1-12)
  fi
  folder=$(realpath --canonicalize-missing -- "$folder")
  is_plain_path "$folder" ||
    refuse "a compiler cannot be installed under $folder" \
      "  fix: set VERTO_ENVIRONMENTS to a folder whose path has no spaces or punctuation"
  printf '%s\n' "$folder"
}

# fetch_micromamba FILE
fetch_micromamba() {
  local url=${VERTO_MICROMAMBA_URL:-$micromamba_release}/micromamba-linux-64 published
  say "Downloading micromamba, as none of micromamba, mamba and conda is on PATH"
  if ! { published=$(fetch "$url.sha256") && download "$url" "$1.checked" "${published:0:64}"; }; then
    fail "micromamba could not be installed" \
      "  fix: install micromamba, mamba or conda, put it on PATH and run this again" \
      "       (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html)"
  fi
  chmod +x -- "$1.checked"
  mv -- "$1.checked" "$1"
}

# create_environment PREFIX FILE
create_environment() (
  local own=${1%/*}/micromamba manager
  if ! manager=$(type -P micromamba || type -P mamba || type -P conda); then
    manager=$own/micromamba
    mkdir -p -- "$own"
    [[ -x $manager ]] || fetch_micromamba "$manager"
    export MAMBA_ROOT_PREFIX=$own/root
  fi
  # The three have no common flag for this across their versions.
  export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
  "$manager" env create --quiet --prefix "$1" --file "$2" ||
    fail "${manager##*/} could not make the environment in $2" \
      "  fix: see its message above; it needs the network, a few GB of disk, x86-64 and glibc 2.34 or newer"
)

# use_environment NAME FILE [REQUIREMENTS]
# Makes the environment unless it is up to date, puts it first on PATH and sets `prefix` to its folder.
# pip installs REQUIREMENTS without their dependencies.
use_environment() {
  local name=$1 file=$2 requirements=${3-} folder wanted
  folder=$(environments_folder)
  prefix=$folder/$name
  # An environment cannot be moved, so its path is part of what it was made from.
  wanted=$(cat -- "${@:2}" - <<< "$prefix" | sha256)
  mkdir -p -- "$folder"
  (
    flock 9
    export PIP_ROOT_USER_ACTION=ignore
    [[ -f $prefix/.finished && $(< "$prefix/.finished") == "$wanted" ]] && exit
    [[ ! -e $prefix || -e $prefix.started ]] ||
      refuse "$prefix exists, and these scripts did not make it" "  fix: set VERTO_ENVIRONMENTS to another folder"
    say "Setting up $prefix from ${file#"$root"/}; this is done once"
    touch -- "$prefix.started"
    rm -f -- "$prefix/.finished"
    rm -rf -- "$prefix"
    create_environment "$prefix" "$file"
    if [[ -n $requirements ]]; then
      "$prefix/bin/python" -I -m pip install --quiet --no-deps --requirement "$requirements" ||
        fail "pip could not install $requirements"
    fi
    printf '%s\n' "$wanted" > "$prefix/.finished"
  ) 9> "$prefix.lock" >&2
  export PATH=$prefix/bin:$PATH
}
