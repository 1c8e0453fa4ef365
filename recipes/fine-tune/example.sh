# The worked example: t5-small and LibreOffice's help.
# shellcheck disable=SC2034,SC2154 # the variables are those of the recipe's run script

# text_of NAME: prints a file of the folder `corpus`.
text_of() {
  local file
  file=$(corpus_file "$1")
  gzip --decompress --stdout --force -- "$file"
}

without_tags() {
  sed -e 's/<[^>]*>//g' -e 's/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g'
}

# set_up_example DATA: sets model, config and settings, and writes the plain text to RUN/text.
set_up_example() {
  local side part text=$run/text
  [[ -d $1/libreoffice && -d $1/newstest ]] || refuse "$1 lacks the folders libreoffice and newstest" "$(usage)"
  mkdir -p -- "$text"
  for side in en de; do
    corpus=$1/libreoffice
    for part in train dev test; do text_of "$part.$side" | without_tags > "$text/help.$part.$side"; done
    corpus=$1/newstest
    text_of "newstest2014.$side" > "$text/news.test.$side"
    sed -n '1~15p' < "$text/news.test.$side" > "$text/news.dev.$side"
  done

  corpus=$run/t5-small
  download_corpus "$recipe/SHA256SUMS" "${HF_ENDPOINT:-https://huggingface.co}/google-t5/t5-small/resolve/main" \
    "put the files of google-t5/t5-small into $corpus"
  model=$corpus
  config=$recipe/example.yaml
  settings=(--set "data.train.source=$text/help.train.en" --set "data.train.target=$text/help.train.de"
    --set "data.valid[0].source=$text/help.dev.en" --set "data.valid[0].target=$text/help.dev.de"
    --set "data.valid[1].source=$text/news.dev.en" --set "data.valid[1].target=$text/news.dev.de")
}

score_example() {
  local name stage
  local -A models=([before]=$run/imported [after]=$run/model)
  for name in help news; do
    for stage in before after; do
      "$verto" translate --model "${models[$stage]}" --target-language de -i "$run/text/$name.test.en" -o "$run/$name.$stage.de"
      printf '%s, %s fine-tuning\n' "$name" "$stage"
      "$verto" evaluate --hypothesis "$run/$name.$stage.de" --reference "$run/text/$name.test.de"
    done
  done
}
