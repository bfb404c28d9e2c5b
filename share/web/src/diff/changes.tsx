// A ticket's change, file by file. Past the first screens, lines are drawn only as the reader nears them.
import { useMemo } from "preact/hooks";
import { type Cell, keptCell, useCell } from "../data/cell";
import type { Diff } from "../data/records";
import { counted, short } from "../text";
import { Icon } from "../ui/icon";
import { Near } from "../ui/near";
import { Choice, Empty, LineCounts, Notice, Problem } from "../ui/parts";
import { Lines, type Reading } from "./block";
import type { Comment } from "./comments";
import { type File, filesOf } from "./model";

const layouts = ["Unified", "Side by side"] as const;
const layout = keptCell<(typeof layouts)[number]>("diff-layout", "Unified");

const rowPx = 20;
const headPx = 42;
/** A change of up to this many rows is drawn whole, so that the browser's own search finds all of it. */
const drawnWhole = 1000;

function FileView({ file, reading, now }: { file: File; reading: Reading; now: boolean }) {
  return (
    <details class="card file" open>
      <summary>
        <Icon name="right" />
        <span class="path">{file.path}</span>
        {file.notes.map((note) => (
          <span key={note} class="label">
            {note}
          </span>
        ))}
        <LineCounts {...file} />
      </summary>
      {file.blocks.map((block, i) => (
        <Near
          key={i}
          height={block.pairs.length * rowPx}
          now={now}
          draw={() => <Lines block={block} path={file.path} reading={reading} />}
        />
      ))}
    </details>
  );
}

interface ChangesProps {
  diff?: Diff | null;
  error?: string;
  comments: Cell<Comment[]>;
  mayComment: boolean;
}

export function Changes({ diff, error, comments, mayComment }: ChangesProps) {
  const chosen = useCell(layout);
  const files = useMemo(() => (diff ? filesOf(diff) : []), [diff]);
  const total = (count: "added" | "removed" | "rows") => files.reduce((sum, file) => sum + file[count], 0);
  const drawn = useMemo(() => {
    const reading = { sha: diff?.sha ?? "", split: chosen === "Side by side", comments, mayComment };
    const now = total("rows") + files.length <= drawnWhole;
    return files.map((file, i) => (
      <Near
        key={`${reading.sha} ${i}`}
        height={headPx + file.rows * rowPx}
        now={now}
        draw={() => <FileView file={file} reading={reading} now={now} />}
      />
    ));
  }, [files, chosen, mayComment]);

  if (diff === undefined) return <Problem error={error} />;
  if (!diff?.text)
    return (
      <Empty icon="file" title="No change yet">
        What the agent commits is shown here.
      </Empty>
    );
  return (
    <>
      <div class="spread">
        <p class="facts">
          <span>
            {counted(files.length, "file")} at <code>{short(diff.sha)}</code>
          </span>
          <LineCounts added={total("added")} removed={total("removed")} />
          {mayComment && <span>Pick a line’s number to comment on it.</span>}
        </p>
        <Choice label="Layout" options={layouts} value={chosen} choose={(value) => layout.set(value)} shortcut="v" />
      </div>
      {diff.cut && (
        <Notice tone="warn">
          This is only the first 4 MiB of the change. <code>patch-build --stdout</code> prints all of it.
        </Notice>
      )}
      {drawn}
    </>
  );
}
