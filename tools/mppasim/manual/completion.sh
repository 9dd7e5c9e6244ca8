# shellcheck shell=bash
# Completion of mppasim's arguments, for bash. It works with or without the bash-completion package.

# _mppasim_offer COMPGEN_ARGUMENT... adds what matches the word under the cursor.
_mppasim_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# _mppasim_value NAME goes by the name that the help gives the value, such as PRESET|FILE.
_mppasim_value() {
  local choice choices
  IFS='|' read -r -a choices <<<"$1"
  for choice in "${choices[@]}"; do
    case $choice in
      PRESET | DEVICE) _mppasim_offer -W "$presets" ;;&
      FOLDER) _mppasim_offer -d && compopt -o filenames ;;
      FILE | OUT | SOURCE | TRACE | DEVICE) _mppasim_offer -f && compopt -o filenames ;;
      KEY=*) _mppasim_offer -W "$keys" && compopt -o nospace ;;
      [[:lower:]]*) _mppasim_offer -W "$choice" ;;
    esac
  done 2>/dev/null # compopt complains when no line is being edited.
}

_mppasim() {
  local -A options values runners
  local presets keys
  # GENERATED

  local word=${COMP_WORDS[COMP_CWORD]} subcommand=${COMP_WORDS[1]} i
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    _mppasim_offer -W "${!options[*]} --help --version"
    return
  fi
  [[ $subcommand && ${options[$subcommand]-} ]] || return

  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ ${COMP_WORDS[i]} == -- && ${runners[$subcommand]-} ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((i + 1 == COMP_CWORD)); then
      _mppasim_offer -c
    else
      _mppasim_value FILE
    fi
    return
  done

  # Bash makes a word of the = in --engine=fibers.
  local previous=${COMP_WORDS[COMP_CWORD - 1]}
  [[ $word != = ]] || word=''
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  if [[ ${values[$subcommand $previous]-} ]]; then
    _mppasim_value "${values[$subcommand $previous]}"
  elif [[ $word == -* ]]; then
    _mppasim_offer -W "${options[$subcommand]}"
  elif [[ ${runners[$subcommand]-} ]]; then
    _mppasim_offer -W "-- ${options[$subcommand]}"
  else
    _mppasim_value "${values["$subcommand "]-}"
    ((${#COMPREPLY[@]} > 0)) || _mppasim_value FILE
  fi
}

complete -F _mppasim mppasim
