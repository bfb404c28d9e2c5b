const ring = "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12";

const paths = {
  inbox: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.8h3l1-1.8H14",
  board: "M2.5 2.5h4v11h-4zM9.5 2.5h4v7h-4z",
  graph: "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
  spend: "M3 13.5v-5M8 13.5v-11M13 13.5v-8",
  timeline: "M2 3.5h6M5 8h9M3.5 12.5H10",
  plus: "M8 3v10M3 8h10",
  check: "M3 8.5l3.2 3L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  pause: "M5.5 3v10M10.5 3v10",
  theme: "M13.5 9.5a5.8 5.8 0 0 1-7-7 5.8 5.8 0 1 0 7 7",
  keys: "M1.5 4h13v8h-13zM5 9.5h6M4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  alert: `${ring}M8 5v3.5M8 11h.01`,
  clock: `${ring}M8 5v3.2l2 1.3`,
  left: "M10 3L5 8l5 5",
  right: "M6 3l5 5-5 5",
  comment: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  file: "M3.5 2H9l3.5 3.5V14h-9zM9 2v3.5h3.5",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
