import { change } from "../data/api";
import type { Overview } from "../data/records";
import { when } from "../text";
import { openForm } from "../ui/dialog";
import { Field } from "../ui/form";
import { Notice } from "../ui/parts";
import { act } from "../ui/toast";

export function pauseQueue(): void {
  openForm("Pause the queue", {
    submit: "Pause",
    run: async (field) => {
      await change("billhook-pause", {
        message: field("reason"),
        until: field("until"),
        role: field("role") || undefined,
      });
      return "Paused.";
    },
    children: (
      <>
        <p>No new work starts. What is running goes on.</p>
        <Field label="Reason" name="reason" />
        <div class="fields">
          <Field label="Until" name="until" hint="you resume; or 2h, 9:00" />
          <Field label="Role" name="role" hint="all" />
        </div>
      </>
    ),
  });
}

export function Paused({ pauses }: { pauses: Overview["paused"] }) {
  if (pauses.length === 0) return null;
  return (
    <Notice tone="warn">
      <div class="spread">
        <div>
          {pauses.map(({ scope, until, reason }) => (
            <p key={scope}>
              <strong>{scope === "all" ? "The queue" : `The ${scope.replace(":", " ")}`} is paused</strong>
              {until && ` until ${when(until)}`}
              {reason && `: ${reason}`}
            </p>
          ))}
        </div>
        <button type="button" onClick={() => act(change("billhook-resume", {}), "Resumed.")}>
          Resume
        </button>
      </div>
    </Notice>
  );
}
