# A command's bash completion, from its declaration.
def flags: "--\(.name)", (.short | values | "-\(.)");
def ids: "$(ticket-list --json 2>/dev/null | sed 's/^{\"id\":\"\\([^\"]*\\)\".*/\\1/')";
def offer(words): "mapfile -t COMPREPLY < <(compgen -W \"\(words)\" -- \"$word\")";
def values_for: {ID: ids, STATUS: "ready review waiting failed held draft done dropped active blocked deferred"}[.argument];

(map(.name | select(test("^billhook(-(engine|tracker)-.*)?$") | not) | ltrimstr("billhook-")) | join(" ")) as $commands
| .[] | select(.name == $name) | "_\(.name | gsub("-"; "_"))" as $function
| "# shellcheck shell=bash",
  "# Made by man/update from the command's declaration.",
  "\($function)() {",
  "  local word=${COMP_WORDS[COMP_CWORD]}",
  "  COMPREPLY=()",
  (select(.name == "billhook") |
    "  local at=1 name",
    "  [[ ${COMP_WORDS[1]} != -C ]] || at=3",
    "  if ((COMP_CWORD > at)); then",
    "    for name in \"billhook-${COMP_WORDS[at]}\" \"${COMP_WORDS[at]}\"; do",
    "      [[ -f ${BASH_SOURCE[0]%/*}/$name ]] || continue",
    "      # shellcheck source=/dev/null",
    "      . \"${BASH_SOURCE[0]%/*}/$name\" && \"_${name//-/_}\"",
    "      return",
    "    done",
    "    return",
    "  fi"),
  "  case ${COMP_WORDS[COMP_CWORD - 1]} in",
  (.options[] | select(.argument) | "    \([flags] | join(" | "))) \(values_for | if . then offer(.) + "; " else "" end)return ;;"),
  "  esac",
  "  case $word in",
  "    -*) \(offer([.options[] | "--\(.name)"] | join(" "))) ;;",
  (select(.operands | test("\\bID\\b")) | "    *) \(offer(ids)) ;;"),
  (select(.name == "billhook") | "    *) \(offer($commands)) ;;"),
  "  esac",
  "}",
  "complete -o default -F \($function) \(.name)"
