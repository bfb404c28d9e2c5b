// Which view is shown. It is all in the address's fragment, so Back and reloading work.
import { Cell } from "./data/cell";
import type { TicketId } from "./data/records";

const parts = (): string[] => location.hash.split("/").slice(1);

export const route = new Cell(parts());
addEventListener("hashchange", () => route.set(parts()));

export function ticketLink(id: TicketId, ...more: string[]): string {
  return ["#/ticket", id, ...more].join("/");
}

export function go(link: string): void {
  location.hash = link;
}
