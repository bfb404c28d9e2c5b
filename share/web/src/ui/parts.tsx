// The small pieces that every view is made of.
import type { ComponentChildren } from "preact";
import { useCell } from "../data/cell";
import { link } from "../data/live";
import type { Sha, Status, Ticket } from "../data/records";
import { capital } from "../text";
import { Icon, type IconName } from "./icon";

export type Tone = "plain" | "good" | "warn" | "bad" | "busy" | "review";

const tones: Partial<Record<Status, Tone>> = {
  active: "busy",
  review: "review",
  waiting: "warn",
  failed: "bad",
  done: "good",
};

export function toneOf(status: Status): Tone {
  return tones[status] ?? "plain";
}

export function StatusBadge({ status }: { status: Status }) {
  return <span class={`badge ${toneOf(status)}`}>{capital(status)}</span>;
}

export function Labels({ ticket }: { ticket: Ticket }) {
  return (
    <>
      {ticket.priority < 2 && <span class="label urgent">P{ticket.priority}</span>}
      {ticket.labels.map((label) => (
        <span class="label" key={label}>
          {label}
        </span>
      ))}
    </>
  );
}

/** What the gate tested, if that was not the `tree` of the commit beside which its mark stands. */
function caveat(gate: NonNullable<Ticket["gate"]>, tree?: Sha): string | undefined {
  if (gate.restored?.length) return `without the change to ${gate.restored.join(", ")}`;
  return !tree || tree === gate.tree || gate.head ? undefined : "on another commit";
}

export function GateMark({ gate, tree }: { gate: Ticket["gate"]; tree?: Sha }) {
  if (typeof gate?.passed !== "boolean") return <span class="mark plain">Not gated</span>;
  if (gate.passed && gate.steps?.length === 0) return <span class="mark plain">No gate step applies</span>;
  const verdict = `Gate ${gate.passed ? "passed" : "failed"}`;
  const but = caveat(gate, tree);
  if (but) return <span>{`${verdict}, but ${but}`}</span>;
  return (
    <span class={`mark ${gate.passed ? "good" : "bad"}`}>
      <Icon name={gate.passed ? "check" : "cross"} />
      {verdict}
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="line-counts">
      <span class="mark good">+{added.toLocaleString("en")}</span>{" "}
      <span class="mark bad">−{removed.toLocaleString("en")}</span>
    </span>
  );
}

/** The figures stand beside it, so it says nothing to a screen reader. */
export function Bar({ part, whole, warns }: { part: number; whole: number; warns?: boolean }) {
  const share = whole > 0 ? Math.min(1, part / whole) : 1;
  return (
    <span class={`bar ${warns && share >= 0.8 ? "warn" : "good"}`} aria-hidden="true">
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function Notice({ tone, alert, children }: { tone: Tone; alert?: boolean; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={alert ? "alert" : undefined}>
      <Icon name="alert" />
      <div>{children}</div>
    </div>
  );
}

/** Why a view could not be read. The frame speaks for a server that has gone. */
export function Problem({ error }: { error?: string }) {
  return useCell(link) === "live" && error ? (
    <Notice tone="bad" alert>
      {error}
    </Notice>
  ) : null;
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Heading({ title, about, children }: { title: string; about?: string; children?: ComponentChildren }) {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p>{about}</p>
      </div>
      {children}
    </header>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  choose: (value: T) => void;
  /** Picks the next option. */
  shortcut?: string;
}

export function Choice<T extends string>({ label, options, value, choose, shortcut }: ChoiceProps<T>) {
  const next = options[(options.indexOf(value) + 1) % options.length];
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button
          type="button"
          key={option}
          aria-pressed={option === value}
          aria-keyshortcuts={option === next ? shortcut : undefined}
          onClick={() => choose(option)}
        >
          {option}
        </button>
      ))}
    </fieldset>
  );
}

export function Stat({
  name,
  value,
  children,
}: {
  name: string;
  value: string | number;
  children?: ComponentChildren;
}) {
  return (
    <div class="stat">
      <dt>{name}</dt>
      <dd>
        {value.toLocaleString("en")} <small>{children}</small>
      </dd>
    </div>
  );
}
