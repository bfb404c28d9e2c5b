// Light or dark: the system's choice, until the reader makes one.
import { Cell, keptCell } from "./data/cell";

type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (system.matches ? "dark" : "light");
const chosen = keptCell<Theme | null>("theme", null);

export const theme = new Cell<Theme>("light");

function apply(): void {
  document.documentElement.style.colorScheme = chosen.value ?? systemTheme();
  theme.set(chosen.value ?? systemTheme());
}

export function switchTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  chosen.set(other === systemTheme() ? null : other);
}

chosen.watch(apply);
system.addEventListener("change", apply);
apply();
