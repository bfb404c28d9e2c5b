// Every ticket, in a lane for its status. A lane reads a page at a time.
import { useState } from "preact/hooks";
import { read } from "../data/api";
import { Cell, useCell } from "../data/cell";
import { useLive } from "../data/live";
import { countOf, type Overview, type Status, type Ticket } from "../data/records";
import { ticketLink } from "../route";
import { dollars, listed } from "../text";
import { Heading, Labels, Problem, StatusBadge, toneOf } from "../ui/parts";

interface LaneKind {
  title: string;
  statuses: [usual: Status, ...others: Status[]];
  sort: "queue" | "updated";
}

const lanes: LaneKind[] = [
  { title: "Queued", statuses: ["ready", "blocked", "deferred"], sort: "queue" },
  { title: "Running", statuses: ["active"], sort: "queue" },
  { title: "Waiting", statuses: ["waiting", "failed", "held", "draft"], sort: "updated" },
  { title: "Review", statuses: ["review"], sort: "queue" },
  { title: "Done", statuses: ["done", "dropped"], sort: "updated" },
];

const pageSize = 25;
const search = new Cell("");
let typing: number | undefined;

function searchSoon(text: string): void {
  clearTimeout(typing);
  typing = setTimeout(() => search.set(text.trim()), 150);
}

function Card({ ticket, usual }: { ticket: Ticket; usual: Status }) {
  return (
    <li>
      <a class="card tile" href={ticketLink(ticket.id)} data-stop>
        <span class="spread id">
          <span>#{ticket.id}</span> <span>{ticket.spent ? dollars(ticket.spent) : ""}</span>
        </span>
        <span class="title">{ticket.title}</span>
        <span class="tags">
          {ticket.status !== usual && <StatusBadge status={ticket.status} />}
          {ticket.role !== "dev" && <span class="label">{ticket.role}</span>}
          <Labels ticket={ticket} />
        </span>
      </a>
    </li>
  );
}

function Lane({ title, statuses, sort, total, words }: LaneKind & { total: number; words: string }) {
  const [wanted, setWanted] = useState(pageSize);
  const limit = Math.min(total, wanted + 1);
  const { data: found, error } = useLive(
    async () => (limit > 0 ? read("ticket-list", { status: statuses, sort, limit, search: listed(words, /\s/) }) : []),
    [limit, words],
  );
  const more = (found?.length ?? 0) > wanted;
  return (
    <section class="lane" aria-label={title}>
      <h2>
        <span class={`dot ${toneOf(statuses[0])}`} /> {title}{" "}
        <span class="count">
          {words ? `${Math.min(wanted, found?.length ?? 0)}${more ? "+" : ""}` : total.toLocaleString("en")}
        </span>
      </h2>
      <Problem error={error} />
      <ul>
        {found?.slice(0, wanted).map((ticket) => (
          <Card key={ticket.id} ticket={ticket} usual={statuses[0]} />
        ))}
      </ul>
      {found?.length === 0 && <p class="aside">{words ? "No match" : "None"}</p>}
      {more && (
        <button type="button" onClick={() => setWanted(wanted + 2 * pageSize)}>
          Show more
        </button>
      )}
    </section>
  );
}

export function Board({ overview }: { overview: Overview }) {
  const words = useCell(search);
  return (
    <>
      <Heading title="Board" about="The queue is in the order in which it will run.">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search titles, text and labels"
          aria-keyshortcuts="/"
          defaultValue={words}
          onInput={(event) => searchSoon(event.currentTarget.value)}
        />
      </Heading>
      <div class="board">
        {lanes.map((lane) => (
          <Lane key={lane.title} {...lane} total={countOf(overview, lane.statuses)} words={words} />
        ))}
      </div>
    </>
  );
}
