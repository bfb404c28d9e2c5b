# A command's fish completion, from its declaration.
def quoted: "'\(gsub("(?<c>['\\\\])"; "\\\(.c)"))'";
def ids: "(ticket-list --json 2>/dev/null | string replace -r '^\\{\"id\":\"([^\"]*)\".*' '$1')";
def values_for: {ID: ids, STATUS: "ready review waiting failed held draft done dropped active blocked deferred"}[.argument // ""];
def lines($start):
  (.options[] | $start + (if .short then " -s \(.short)" else "" end) + " -l \(.name)"
    + (if values_for then " -x -a \(values_for | quoted)" elif .argument then " -r" else "" end) + " -d \(.help | quoted)"),
  (select(.operands | test("\\bID\\b")) | $start + " -f -a \(ids | quoted)");

map(select(.name | test("^billhook(-(engine|tracker)-.*)?$") | not)) as $commands
| .[] | select(.name == $name)
| "# Made by man/update from the command's declaration.",
  lines("complete -c \(.name)"),
  (select(.name == "billhook") | $commands[] | (.name | ltrimstr("billhook-")) as $short
    | "complete -c billhook -n __fish_use_subcommand -f -a \($short) -d \(.summary | quoted)",
      (.options |= map(select(.name | IN("directory", "json", "help", "version", "describe") | not))
        | lines("complete -c billhook -n '__fish_seen_subcommand_from \($short)'")))
