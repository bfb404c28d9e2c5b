// The keyboard. A key presses the control that names it in aria-keyshortcuts, so it can do only what is on offer.

export const keyHelp: [keys: string[], does: string][] = [
  [["j", "k"], "Next and previous ticket, or line of the diff"],
  [["Enter"], "Open the ticket, or comment on the line"],
  [["i", "b", "g", "s", "t"], "Inbox, board, graph, spend, timeline"],
  [["/"], "Search the board"],
  [["c"], "Create a ticket"],
  [["n", "p"], "Next and previous ticket that needs you"],
  [["1", "2", "3", "4"], "Changes, transcript, gate, history"],
  [["l", "a", "r"], "Land, approve, send back"],
  [["e"], "Edit the ticket"],
  [["v"], "Unified or side by side"],
  [["Ctrl", "Enter"], "Send a form"],
  [["?"], "This list"],
];

function step(by: number): void {
  const stops = [...document.querySelectorAll<HTMLElement>("[data-stop]")];
  const at = stops.indexOf(document.activeElement as HTMLElement);
  const next = at < 0 ? stops.find((stop) => stop.getBoundingClientRect().top > 0) : stops[at + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function press(key: string): boolean {
  const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  control?.focus({ preventScroll: !control.matches("input") });
  control?.click();
  return control !== null;
}

export function onKey(event: KeyboardEvent): void {
  const { key } = event;
  const target = event.target as HTMLElement;
  const held = event.ctrlKey || event.metaKey;
  if (held && key === "Enter") target.closest("form")?.requestSubmit();
  if (held || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
  } else if (key === "j" || key === "k") {
    step(key === "j" ? 1 : -1);
  } else if (press(key)) {
    event.preventDefault();
  }
}
