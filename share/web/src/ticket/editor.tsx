// Adding a ticket, and changing one.
import { change } from "../data/api";
import type { Ticket } from "../data/records";
import { listed } from "../text";
import { openForm } from "../ui/dialog";
import { Field, type Fields } from "../ui/form";

type Texts = Record<"title" | "body" | "priority" | "usd" | "role" | "agent" | "label" | "after", string>;

const singles = ["title", "body", "priority", "usd", "role", "agent"] as const;
const ids = (text: string): string[] => listed(text, /[\s,#]/);

function textsOf(ticket: Ticket): Texts {
  const { title, body, role } = ticket;
  return {
    title,
    body,
    role,
    priority: `${ticket.priority}`,
    usd: `${ticket.usd ?? ""}`,
    agent: ticket.use?.agent ?? "",
    label: ticket.labels.join(", "),
    after: ticket.after.join(", "),
  };
}

function Inputs({ texts }: { texts?: Texts }) {
  return (
    <>
      <Field label="Title" name="title" value={texts?.title} hint="Fix the flaky retry test" required />
      <Field
        label="Description"
        name="body"
        value={texts?.body}
        hint="What the agent needs to know, in Markdown"
        rows={6}
      />
      <div class="fields">
        <Field label="Labels" name="label" value={texts?.label} hint="bug, api" />
        <Field label="After tickets" name="after" value={texts?.after} hint="none" />
        <Field label="Priority" name="priority" value={texts?.priority} hint="2; 0 goes first" />
        <Field label="Cap in dollars" name="usd" value={texts?.usd} hint="the default" />
        <Field label="Role" name="role" value={texts?.role} hint="dev" />
        <Field label="Agent" name="agent" value={texts?.agent} hint="the role’s" />
      </div>
    </>
  );
}

export function addTicket(): void {
  openForm("New ticket", {
    submit: "Add ticket",
    run: async (field) => {
      const given = Object.fromEntries(singles.map((name) => [name, field(name) || undefined]));
      const added = await change("ticket-add", {
        ...given,
        label: listed(field("label")),
        after: ids(field("after")),
        draft: field("draft") !== "",
      });
      return `Added #${added?.id}.`;
    },
    children: (
      <>
        <Inputs />
        <label class="check">
          <input type="checkbox" name="draft" /> Keep it as a draft
        </label>
      </>
    ),
  });
}

/** Only what was edited is sent, so that it undoes nothing that someone else changed meanwhile. */
function edits(ticket: Ticket, field: Fields) {
  const before = textsOf(ticket);
  const cleared: Partial<Texts> = { body: "", title: "", role: "dev" };
  const edited = singles.filter((name) => field(name) !== before[name].replaceAll("\r\n", "\n").trim());
  const without = (all: string[], some: string[]) => all.filter((item) => !some.includes(item));
  const labels = field("label") === before.label ? ticket.labels : listed(field("label"));
  return {
    ...Object.fromEntries(edited.map((name) => [name, field(name) || (cleared[name] ?? "none")])),
    label: without(labels, ticket.labels),
    "no-label": without(ticket.labels, labels),
    after: without(ids(field("after")), ticket.after),
    "no-after": without(ticket.after, ids(field("after"))),
  };
}

export function editTicket(ticket: Ticket): void {
  openForm(`Edit #${ticket.id}`, {
    submit: "Save",
    run: async (field) => {
      await change("ticket-set", { id: ticket.id, ...edits(ticket, field) });
      return `Saved #${ticket.id}.`;
    },
    children: <Inputs texts={textsOf(ticket)} />,
  });
}
