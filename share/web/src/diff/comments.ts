// Comments on a change's lines. They wait in the browser until they are sent as the reason of a rejection.
import { type Cell, keptCell } from "../data/cell";
import type { Sha, TicketId } from "../data/records";

export interface Place {
  sha: Sha;
  path: string;
  /** In the old file if the line was removed, else in the new one. */
  line: number;
  removed: boolean;
}

export interface Comment extends Place {
  code: string;
  text: string;
}

const cells = new Map<string, Cell<Comment[]>>();

export function commentsOn(repo: string, id: TicketId): Cell<Comment[]> {
  const key = `comments ${id} ${repo}`;
  const cell = cells.get(key) ?? keptCell<Comment[]>(key, []);
  cells.set(key, cell);
  return cell;
}

export function samePlace(a: Place, b: Place): boolean {
  return a.line === b.line && a.removed === b.removed && a.path === b.path && a.sha === b.sha;
}

export function placeOf({ path, line, removed }: Place): string {
  return `${path}:${line}${removed ? " (removed)" : ""}`;
}

export function reasonFrom(general: string, comments: Comment[]): string {
  const inOrder = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const parts = inOrder.map(
    (comment) => `${placeOf(comment)}\n> ${comment.code.trim().slice(0, 200)}\n${comment.text}`,
  );
  return [general, ...parts].filter(Boolean).join("\n\n");
}
