# For scripts that train a model and pass the user's `--set` options on to verto.

# run_folder DEFAULT [OPTION...]: prints the run_dir that the options set, or else DEFAULT.
run_folder() {
  local folder=$1 option
  for option in "${@:2}"; do
    option=${option#--set=}
    if [[ $option == run_dir=* ]]; then folder=${option#run_dir=}; fi
  done
  absolute "$folder"
}

# An absolute path is never mistaken for an option.
absolute() {
  if [[ $1 == /* ]]; then printf '%s' "$1"; else printf '%s/%s' "$PWD" "$1"; fi
}
