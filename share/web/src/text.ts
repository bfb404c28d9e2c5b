// Values as people read them.
import type { Dollars, Sha, Time } from "./data/records";

/** Control characters, and those that reorder text, as symbols: they would hide or disguise what is around them. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `⟨U+${code.toString(16).toUpperCase().padStart(4, "0")}⟩`;
  });
}

const command = /\b(ticket-(set|list|note|wait)|handoff|wt-(land|commit)) |\bwith (-m|--no-after)\b|--help\b/;

/** A command's message without its advice on what to type, where the page has a button or a field for that. */
export function withoutCommands(message: string): string {
  if (message.includes("\n")) return message;
  const clauses = message
    .replace(/(?<=stacked on.* start over): .*wt-cut --restart.*/, "")
    .split(/(?=; |, or | \(The )/);
  return clauses.filter((clause, i) => i === 0 || !command.test(clause) || clause.includes("wt-cut")).join("");
}

export function dollars(amount: Dollars | null | undefined): string {
  if (amount === null || amount === undefined) return "–";
  const digits = amount > 0 && amount < 0.1 ? 4 : 2;
  return `$${amount.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function short(sha: Sha): string {
  return sha.slice(0, 7);
}

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ${minutes % 60}m` : `${Math.floor(minutes / 1440)}d`;
}

export function clock(time: Time | number): string {
  return new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

export function day(time: Time | number): string {
  return new Date(time).toLocaleDateString([], { month: "short", day: "numeric" });
}

/** The time of day, with the date unless that is today. */
export function when(time: Time): string {
  return new Date(time).toDateString() === new Date().toDateString() ? clock(time) : `${day(time)}, ${clock(time)}`;
}

/** How a run ended. */
export function outcome(code: string): string {
  return code === "stopped" ? "stopped by a person" : code;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A list as people type it. */
export function listed(text: string, separator: RegExp = /,/): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}
