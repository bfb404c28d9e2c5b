// What was spent: over time, and by agent, model and ticket.
import { read, readOne } from "../data/api";
import { keptCell, useCell } from "../data/cell";
import { useLive } from "../data/live";
import type { Spend } from "../data/records";
import { ticketLink } from "../route";
import { clock, day, dollars } from "../text";
import { type Amount, DollarChart, seriesCount } from "../ui/chart";
import { Bar, Choice, Empty, Heading, Problem, Stat } from "../ui/parts";

const periods = ["24 hours", "7 days", "30 days"] as const;
type Period = (typeof periods)[number];

const chosen = keptCell<Period>("spend-period", "24 hours");
const hourMs = 3_600_000;

/** Every hour or day of the period, those without spend too. */
function overTime(period: Period, lines: Spend[]): Amount[] {
  const count = Number.parseInt(period, 10);
  const spent = new Map(lines.map(({ hour, day, usd }) => [Date.parse(hour ?? `${day}T00:00`), usd]));
  const today = new Date();
  return Array.from({ length: count + 1 }, (_, i) => {
    const hourly = period === "24 hours";
    const start = hourly
      ? (Math.floor(Date.now() / hourMs) + i - count) * hourMs
      : new Date(today.getFullYear(), today.getMonth(), today.getDate() + i - count).getTime();
    return { name: hourly ? clock(start) : day(start), usd: spent.get(start) ?? 0 };
  });
}

/** The dearest, and the rest as one. */
function shares(lines: Spend[], by: "agent" | "model"): Amount[] {
  const all = lines.map((line) => ({ name: line[by] ?? "not named", usd: line.usd }));
  if (all.length <= seriesCount) return all;
  const rest = all.splice(seriesCount - 1);
  return [...all, { name: `${rest.length} others`, usd: rest.reduce((sum, { usd }) => sum + usd, 0) }];
}

async function report(since: Period) {
  const by = (group: string) => read("budget-report", { since, by: group });
  const [total, times, agents, models, tickets] = await Promise.all([
    readOne("budget-report", { since }),
    by(since === "24 hours" ? "hour" : "day"),
    by("agent"),
    by("model"),
    by("ticket"),
  ]);
  const dearest = tickets.flatMap(({ ticket, usd }) => (ticket ? { id: ticket, usd } : [])).slice(0, 10);
  const named = dearest.length > 0 ? await read("ticket-show", { id: dearest.map(({ id }) => id) }) : [];
  return {
    total,
    times: overTime(since, times),
    agents: shares(agents, "agent"),
    models: shares(models, "model"),
    dearest: dearest.map((line, i) => ({ ...line, title: named[i]?.title })),
  };
}

function Shares({ title, amounts }: { title: string; amounts: Amount[] }) {
  return (
    <section class="card panel">
      <h2>{title}</h2>
      <div class="shares">
        <DollarChart kind="doughnut" amounts={amounts} />
        <ul>
          {amounts.map(({ name, usd }, i) => (
            <li key={name}>
              <span class="dot" style={{ background: `var(--series-${i})` }} /> <span class="title">{name}</span>{" "}
              <span class="cost">{dollars(usd)}</span>
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}

export function SpendView() {
  const period = useCell(chosen);
  const { data, error } = useLive(() => report(period), [period]);
  return (
    <div class="narrow">
      <Heading title="Spend" about="What the agents cost, as it was charged.">
        <Choice label="Period" options={periods} value={period} choose={(value) => chosen.set(value)} />
      </Heading>
      <Problem error={error} />
      {data?.total.usd === 0 && (
        <Empty icon="spend" title={`Nothing spent in ${period}`}>
          Each run is charged here as it goes.
        </Empty>
      )}
      {data && data.total.usd > 0 && (
        <>
          <dl class="card stats">
            <Stat name="Spent" value={dollars(data.total.usd)}>
              {data.total.estimated > 0 && `${dollars(data.total.estimated)} estimated`}
            </Stat>
            <Stat name="Runs" value={data.total.runs} />
            <Stat name="Landed" value={data.total.landed} />
            <Stat name="Per landed ticket" value={dollars(data.total.usd_per_landed)} />
          </dl>
          <section class="card panel">
            <h2>Over time</h2>
            <DollarChart kind="bar" amounts={data.times} />
          </section>
          <div class="pair">
            <Shares title="By agent" amounts={data.agents} />
            <Shares title="By model" amounts={data.models} />
          </div>
          <section class="card panel">
            <h2>By ticket</h2>
            {data.dearest.map(({ id, title, usd }) => (
              <a key={id} class="ranked" href={ticketLink(id)} data-stop>
                <span class="title">
                  <span class="id">#{id}</span> {title}
                </span>
                <Bar part={usd} whole={data.dearest[0]?.usd ?? 0} />
                <span class="cost">{dollars(usd)}</span>
              </a>
            ))}
          </section>
        </>
      )}
    </div>
  );
}
