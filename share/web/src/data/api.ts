// Running commands through the server.
import { visible } from "../text";
import type { Change, Prints, Ticket } from "./records";

export type Arguments = Record<string, string | number | boolean | string[] | undefined>;

/** The server does not know our token. */
export class Locked extends Error {}

// The token leaves the address at once, so that it is in no bookmark or screenshot.
let given = new URLSearchParams(location.search).get("token");
if (given) history.replaceState(null, "", location.pathname + location.hash);

function parse<T>(json: string): T {
  return JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? visible(value) : value));
}

async function request(path: string, init: RequestInit): Promise<Response> {
  const stored = localStorage.getItem("token");
  const token = given || stored;
  if (!token) throw new Locked("There is no token.");
  const response = await fetch(`/api/${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The server does not answer. Start billhook web again; what it had begun goes on.");
  });
  if (token !== stored) {
    // One from an old link must not replace one that works.
    if (response.status !== 401) localStorage.setItem("token", token);
    given = null;
    if (response.status === 401 && stored) return request(path, init);
  }
  if (response.ok) return response;
  const { message } = parse<{ message: string }>(await response.text());
  throw response.status === 401 ? new Locked(message) : new Error(message);
}

function query(args: Arguments): URLSearchParams {
  const pairs = Object.entries(args).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, `${each}`]));
  return new URLSearchParams(pairs);
}

interface Outcome<T> {
  status: number;
  message: string;
  records: T[];
}

export async function read<C extends keyof Prints>(command: C, args: Arguments = {}): Promise<Prints[C][]> {
  const outcome = parse<Outcome<Prints[C]>>(await (await request(`${command}?${query(args)}`, {})).text());
  if (outcome.status !== 0) throw new Error(outcome.message);
  return outcome.records;
}

export async function readOne<C extends keyof Prints>(command: C, args: Arguments = {}): Promise<Prints[C]> {
  const [record] = await read(command, args);
  if (!record) throw new Error(`${command} printed nothing.`);
  return record;
}

/** A halt that handoff has settled, such as the rejection that was asked for, is no failure; nor is the `foreseen` one. */
export async function change(command: Change, args: Arguments, foreseen?: string): Promise<Ticket | undefined> {
  const response = await request(command, { method: "POST", body: JSON.stringify(args) });
  const { status, message, records } = parse<Outcome<Ticket>>(await response.text());
  const halt = records[0]?.halt;
  const harmless = status === 1 && halt && (halt.settled || halt.code === foreseen);
  if (status !== 0 && !harmless) throw new Error(halt?.message ?? message);
  return records[0];
}

/** Gives `hear` the records as they come, and none at first. Resolves when the command ends. */
export async function follow<C extends keyof Prints>(
  command: C,
  args: Arguments,
  signal: AbortSignal,
  hear: (records: Prints[C][]) => void,
): Promise<void> {
  const { body } = await request(`${command}?${query({ ...args, follow: true })}`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    hear(lines.filter(Boolean).map((line) => parse<Prints[C]>(line)));
  }
}
