// The views, the limits, and what can be done from anywhere.
import type { Limit, Overview } from "../data/records";
import { keyHelp } from "../keys";
import { capital, dollars } from "../text";
import { switchTheme } from "../theme";
import { addTicket } from "../ticket/editor";
import { closeDialog, openDialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { Bar } from "../ui/parts";
import { pauseQueue } from "./pause";

const views = ["inbox", "board", "graph", "spend", "timeline"] as const;

function showKeys(): void {
  openDialog(
    "Keys",
    <div class="form">
      <dl class="keys">
        {keyHelp.map(([keys, does]) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <div class="buttons">
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
    </div>,
  );
}

function LimitBar({ limit }: { limit: Limit }) {
  return (
    <div class="limit">
      <span>
        {capital(limit.limit)}
        {limit.table === "budget" ? "" : ` (${limit.table.replace(/\.?budget\.?/, "")})`}
      </span>
      <span>
        {dollars(limit.used)} of {dollars(limit.cap)}
      </span>
      <Bar part={limit.used} whole={limit.cap} warns />
    </div>
  );
}

export function Sidebar({
  view,
  repo,
  waiting,
  overview,
}: {
  view: string;
  repo: string;
  waiting: number;
  overview?: Overview;
}) {
  return (
    <header class="sidebar">
      <a class="brand" href="#/">
        <img src="icon.svg" alt="" width="30" height="30" />
        <span>
          <strong>Billhook</strong> <small>{repo}</small>
        </span>
      </a>
      <button type="button" class="create" aria-keyshortcuts="c" onClick={addTicket}>
        <Icon name="plus" /> <span>New ticket</span>
      </button>
      <nav aria-label="Views">
        {views.map((name) => (
          <a
            key={name}
            href={`#/${name}`}
            aria-current={name === view ? "page" : undefined}
            aria-keyshortcuts={name[0]}
          >
            <Icon name={name} />
            {capital(name)}
            {name === "inbox" && waiting > 0 && <span class="count">{waiting}</span>}
          </a>
        ))}
      </nav>
      <div class="limits">
        {overview?.limits.map((limit) => (
          <LimitBar key={limit.table + limit.limit} limit={limit} />
        ))}
      </div>
      <div class="tools">
        <button type="button" aria-label="Pause the queue" title="Pause the queue" onClick={pauseQueue}>
          <Icon name="pause" />
        </button>
        <button type="button" aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
        <button type="button" aria-label="Keys" title="Keys" aria-keyshortcuts="?" onClick={showKeys}>
          <Icon name="keys" />
        </button>
      </div>
    </header>
  );
}
