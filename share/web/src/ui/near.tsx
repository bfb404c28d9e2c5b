import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** Keeps the room for its content, and draws that only once the reader scrolls near it. */
export function Near({ height, now, draw }: { height: number; now: boolean; draw: () => ComponentChildren }) {
  const room = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(now);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && setNear(true), {
      rootMargin: "1200px",
    });
    if (room.current) observer.observe(room.current);
    return () => observer.disconnect();
  }, [near]);
  return near ? draw() : <div ref={room} style={{ height: `${height}px` }} />;
}
