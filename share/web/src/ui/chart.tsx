// Dollars drawn by Chart.js, in the colours of the theme.
import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  DoughnutController,
  LinearScale,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import { useCell } from "../data/cell";
import type { Dollars } from "../data/records";
import { dollars } from "../text";
import { theme } from "../theme";

Chart.register(ArcElement, BarController, BarElement, CategoryScale, DoughnutController, LinearScale, Tooltip);

export interface Amount {
  name: string;
  usd: Dollars;
}

type Kind = "bar" | "doughnut";

export const seriesCount = 6;

function configure(kind: Kind, amounts: Amount[], colour: (name: string) => string): ChartConfiguration<Kind> {
  const ticks = { color: colour("faint") };
  const look =
    kind === "bar"
      ? { backgroundColor: colour("series-0"), borderRadius: 3, maxBarThickness: 44 }
      : {
          backgroundColor: amounts.map((_, i) => colour(`series-${i}`)),
          borderColor: colour("surface"),
          cutout: "68%",
        };
  const scales = {
    x: {
      grid: { display: false },
      border: { color: colour("line") },
      ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 24 },
    },
    y: {
      grid: { color: colour("line") },
      border: { display: false },
      beginAtZero: true,
      ticks: { ...ticks, maxTicksLimit: 5, callback: (usd: string | number) => dollars(Number(usd)) },
    },
  };
  return {
    type: kind,
    data: { labels: amounts.map(({ name }) => name), datasets: [{ data: amounts.map(({ usd }) => usd), ...look }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: kind === "bar" ? scales : {},
      plugins: { tooltip: { displayColors: false, callbacks: { label: ({ raw }) => dollars(Number(raw)) } } },
    },
  };
}

export function DollarChart({ kind, amounts }: { kind: Kind; amounts: Amount[] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const inWords = amounts
    .filter(({ usd }) => usd > 0)
    .map(({ name, usd }) => `${name}: ${dollars(usd)}`)
    .join(", ");
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const colour = (name: string) => {
      element.style.color = `var(--${name})`;
      return getComputedStyle(element).color;
    };
    Chart.defaults.font.family = getComputedStyle(element).fontFamily;
    const chart = new Chart(element, configure(kind, amounts, colour));
    return () => chart.destroy();
  }, [inWords, amounts[0]?.name, useCell(theme)]);
  return (
    <div class={`chart-${kind}`}>
      <canvas ref={canvas} role="img" aria-label={inWords || "Nothing spent"} />
    </div>
  );
}
