// A block's lines as pieces of text, coloured by their syntax and marked where their words changed.
import { diffWordsWithSpace } from "diff";
import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { Line, Pair } from "./model";

export interface Piece {
  text: string;
  style: string;
}

const mostHighlighted = 20_000;
const mostCompared = 400;
let highlighter: ReturnType<typeof createLowlight> | undefined;

function flatten(node: RootContent, style: string): Piece[] {
  if (node.type === "text") return [{ text: node.value, style }];
  return node.type === "element"
    ? node.children.flatMap((child) => flatten(child, `${[node.properties.className].flat()[0]}`))
    : [];
}

function highlight(lines: Line[], path: string): Piece[][] {
  const language = path.split(/[./]/).pop() ?? "";
  const text = lines.map((line) => line.text).join("\n");
  highlighter ??= createLowlight(common);
  if (text.length > mostHighlighted || !highlighter.registered(language))
    return lines.map((line) => [{ text: line.text, style: "" }]);
  const rows: Piece[][] = [[]];
  for (const piece of highlighter.highlight(language, text).children.flatMap((node) => flatten(node, ""))) {
    piece.text.split("\n").forEach((part, i) => {
      if (i > 0) rows.push([]);
      if (part) rows.at(-1)?.push({ text: part, style: piece.style });
    });
  }
  return rows;
}

/** Cuts the pieces where the words end, and marks those of a word that changed. */
function marked(pieces: Piece[], words: { value: string; added: boolean; removed: boolean }[]): Piece[] {
  const left = pieces.toReversed();
  const cut: Piece[] = [];
  for (const word of words) {
    for (let length = word.value.length; length > 0; ) {
      const piece = left.pop();
      if (!piece) break;
      cut.push({
        text: piece.text.slice(0, length),
        style: word.added || word.removed ? `${piece.style} changed` : piece.style,
      });
      if (piece.text.length > length) left.push({ ...piece, text: piece.text.slice(length) });
      length -= piece.text.length;
    }
  }
  return cut;
}

export function paint(pairs: Pair[], path: string): Map<Line, Piece[]> {
  const painted = new Map<Line, Piece[]>();
  for (const side of ["left", "right"] as const) {
    const lines = pairs.flatMap((pair) => pair[side] ?? []);
    const rows = highlight(lines, path);
    for (const [i, line] of lines.entries()) painted.set(line, rows[i] ?? []);
  }
  for (const { left, right } of pairs) {
    if (!left || !right || left === right || left.text.length + right.text.length > mostCompared) continue;
    const words = diffWordsWithSpace(left.text, right.text);
    const kept = words.reduce((sum, word) => sum + (word.added || word.removed ? 0 : word.value.trim().length), 0);
    if (kept < Math.max(left.text.trim().length, right.text.trim().length) / 2.5) continue; // Another line altogether.
    painted.set(
      left,
      marked(
        painted.get(left) ?? [],
        words.filter((word) => !word.added),
      ),
    );
    painted.set(
      right,
      marked(
        painted.get(right) ?? [],
        words.filter((word) => !word.removed),
      ),
    );
  }
  return painted;
}
