# A command's zsh completion, from its declaration.
def ids: "{compadd -- ${${${(f)\"$(ticket-list --json 2>/dev/null)\"}#*\\\"id\\\"?\\\"}%%\\\"*}}";
def action: {ID: ids, DIR: "_files -/", FILE: "_files",
  STATUS: "(ready review waiting failed held draft done dropped active blocked deferred)"}[.argument] // " ";
def spec(flag): (if .type == "list" then "*" else "" end) + flag + "[\(.help | gsub("(?<c>[][:])"; "\\\(.c)"))]"
  + (if .argument then ":\(.argument | gsub(":"; "\\:")):\(action)" else "" end);

(map(.name | select(test("^billhook(-(engine|tracker)-.*)?$") | not) | ltrimstr("billhook-")) | join(" ")) as $commands
| .[] | select(.name == $name)
| "#compdef \(.name)",
  "# Made by man/update from the command's declaration.",
  "_arguments -s -S \\\n  " + ([
    (.options[] | spec("--" + .name), (select(.short) | spec("-" + .short))),
    (select(.operands | test("\\bID\\b")) | "*:ticket:\(ids)"),
    (select(.name == "billhook") | "1:command:(\($commands))",
      "*::argument:{(( $+commands[billhook-$words[1]] )) && words[1]=billhook-$words[1]; _normal}")
  ] | map(@sh) | join(" \\\n  "))
