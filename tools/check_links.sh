#!/usr/bin/env bash
# Fails on a relative link in the manual whose file or heading is missing, on a page that the index
# leaves out, and on a mention in the code of a page that is missing.
set -euo pipefail
shopt -s globstar

cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

status=0
refuse() {
  echo "$1"
  status=1
}

# Prints a page with its fenced code blanked, so that line numbers stay the same.
# shellcheck disable=SC2016 # The backquotes are Markdown's.
prose() { sed -E '/^`{3}/,/^`{3}/s/.*//' "$1"; }

# Prints the anchors that GitHub makes of a page's headings.
anchors() { prose "$1" | sed -En '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'; }

for page in README.md docs/**/*.md; do
  while IFS=: read -r line link; do
    file=${link%%#*}
    target=$(dirname -- "$page")/${file:-${page##*/}}
    if [[ ! -e $target ]]; then
      refuse "$page:$line: there is no file $file"
    elif [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$target"); then
      refuse "$page:$line: there is no heading $link"
    fi
  done < <(prose "$page" | grep -noP '\]\(\K(?!\w+:)[^)]+')
done

for page in docs/*/*.md; do
  grep -qF "](${page#docs/})" docs/README.md || refuse "docs/README.md: $page is not listed"
done

while IFS=: read -r file line page; do
  [[ -e $page ]] || refuse "$file:$line: there is no file $page"
done < <(grep -rnoIE 'docs/[[:alnum:]/_-]+\.md' apps cmake device_sim kernels runtime tests tools)

exit "$status"
