// A window on a run's log: its end, followed while the run lives, or a page further back. Its size is bounded.
import { useEffect, useState } from "preact/hooks";
import { follow, read } from "../data/api";
import { useCell } from "../data/cell";
import { inSight, link } from "../data/live";
import type { Run, TranscriptEvent } from "../data/records";

const pageSize = 200;

export interface LogWindow {
  events?: TranscriptEvent[];
  error?: string;
  earlier?: () => void;
  later?: () => void;
}

export function useLogWindow({ run, ended }: Run): LogWindow {
  const [{ events, error }, setState] = useState<LogWindow>({});
  const [ends, setEnds] = useState<number[]>([]);
  const before = ends.at(-1);
  const follows = useCell(inSight) && !ended && before === undefined;

  useEffect(() => {
    const reading = new AbortController();
    const { signal } = reading;
    let kept: TranscriptEvent[] = [];
    const hear = (more: TranscriptEvent[]) => {
      kept = [...kept, ...more].slice(-pageSize);
      if (!signal.aborted && (kept.length > 0 || !follows)) setState({ events: kept });
    };
    const args = { run, last: pageSize, before };
    (follows ? follow("agent-tail", args, signal, hear) : read("agent-tail", args).then(hear)).catch(
      ({ message }: Error) => {
        if (!signal.aborted) setState((had) => ({ ...had, error: message }));
      },
    );
    return () => reading.abort();
  }, [run, before, follows, useCell(link)]);

  const start = events?.[0]?.offset;
  return {
    events,
    error,
    earlier: start && start !== before ? () => setEnds([...ends, start]) : undefined,
    later: ends.length > 0 ? () => setEnds(ends.slice(0, -1)) : undefined,
  };
}
