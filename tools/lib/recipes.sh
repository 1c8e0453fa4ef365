# What the recipes share. A recipe's corpus is in the folder `corpus`. If the corpus's makers call its files
# otherwise, the recipe defines `name_at_home` anew.
# shellcheck disable=SC2154 # corpus comes from the recipe, and verto from use_verto

name_at_home() {
  printf '%s' "$1"
}

# download_corpus CHECKSUMS URL FIX: fetches each listed file that is missing or damaged.
download_corpus() {
  local checksum name
  mkdir -p -- "$corpus"
  while read -r checksum name; do
    [[ -f $corpus/$name && $(sha256 < "$corpus/$name") == "$checksum" ]] && continue
    say "Downloading $name"
    download "$2/$(name_at_home "$name")" "$corpus/$name" "$checksum" ||
      fail "$name could not be downloaded" "  fix: $3"
  done < "$1"
}

# corpus_file NAME: prints its path, under either name, plain or gzipped.
corpus_file() {
  local file
  for file in "$corpus/$1"{.gz,} "$corpus/$(name_at_home "$1")"{.gz,}; do
    if [[ -f $file ]]; then
      printf '%s' "$file"
      return
    fi
  done
  refuse "$corpus has neither $1.gz nor $1" "$(usage)"
}

# init_once RUN [FLAG...]: writes RUN/init.yaml. It is kept, since init may choose otherwise on a busier
# machine, and a run cannot resume as another model.
init_once() {
  [[ ! -f $1/init.yaml ]] || return 0
  local config
  config=$("$verto" init --run-dir "$1" "${@:2}")
  mkdir -p -- "$1"
  printf '%s\n' "$config" | tee -- "$1/init.yaml" >&2
}

# score_run RUN SOURCE REFERENCE NAME [FLAG...]: translates into RUN/NAME. The flags are for verto evaluate.
score_run() {
  "$verto" translate --model "$1" -i "$2" -o "$1/$4"
  say "The translation is $1/$4"
  "$verto" evaluate --hypothesis "$1/$4" --reference "$3" "${@:5}"
}
