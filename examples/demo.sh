# What `make demo` shows. Run it in the project's folder, with the `repo` extra installed.
set -e

show() {
  printf '\n# %s\n$ %s\n' "$1" "$2"
  eval "$2"
}

show "Search this repository by meaning" 'riido code "where is a signature checked" --language python --limit 2'
show "Search a menu, despite a typo" 'riido search examples/palette/commands.json "projcet" --limit 3'
show "...or in other words" 'riido search examples/palette/commands.json "invite a teammate" --limit 3'
show "Order a catalog for a program: JSON in, JSON out" \
  'riido-hints --model code --limit 2 < examples/request.json | python -m json.tool --indent 2'
