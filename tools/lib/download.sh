# Downloads. Both functions say why they fail, and return 1, so that the caller can add what to do.

# fetch URL: writes it to standard output.
fetch() {
  if have curl; then
    curl --fail --silent --show-error --location --connect-timeout 30 --speed-time 60 --url "$1" && return
  elif have wget; then
    wget --quiet --timeout 60 --tries 1 --output-document - -- "$1" && return
  else
    say "neither curl nor wget is installed"
  fi
  say "cannot download $1"
  return 1
}

# download URL FILE SHA256: FILE appears only if all of it came and its checksum is right.
download() {
  local url=$1 file=$2 expected=$3 partial=$2.partial.$$ found
  if fetch "$url" > "$partial"; then
    found=$(sha256 < "$partial")
    if [[ $found == "$expected" ]]; then
      mv -- "$partial" "$file"
      return
    fi
    say "$url has the wrong checksum" "  expected $expected" "  found    $found"
  fi
  rm -f -- "$partial"
  return 1
}
