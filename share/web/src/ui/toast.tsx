// What came of the last action.
import { Cell, useCell } from "../data/cell";
import { refresh } from "../data/live";
import { Icon } from "./icon";

const shown = new Cell<{ text: string; failed: boolean } | null>(null);

/** A failure stays until it is dismissed. */
export function toast(text: string, failed = false): void {
  const mine = { text, failed };
  shown.set(mine);
  refresh();
  if (!failed) setTimeout(() => shown.value === mine && shown.set(null), 5000);
}

export function act(work: Promise<unknown>, done: string): void {
  work.then(
    () => toast(done),
    (error: Error) => toast(error.message, true),
  );
}

export function Toast() {
  const message = useCell(shown);
  return (
    <div class="toasts" role="status">
      {message && (
        <div class="toast">
          <Icon name={message.failed ? "alert" : "check"} />
          <span>{message.text}</span>
          <button type="button" aria-label="Dismiss" onClick={() => shown.set(null)}>
            <Icon name="cross" />
          </button>
        </div>
      )}
    </div>
  );
}
