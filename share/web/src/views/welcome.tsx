// What a repository with no tickets shows.
import { addTicket } from "../ticket/editor";

const steps = [
  ["Add a ticket", "Say what should change, as you would to a colleague.", "ticket-add 'Fix the flaky retry test'"],
  ["Run the queue", "Each ticket gets a worktree, an agent, a dollar cap and your tests.", "billhook run"],
  ["Review it here", "Read the change, then land it or send it back. At a terminal:", "wt-land 1"],
];

export function Welcome() {
  return (
    <div class="welcome">
      <h1>No tickets yet</h1>
      <p>Three steps from an idea to a tested commit. This page follows along as you type them.</p>
      <ol>
        {steps.map(([name, about, command]) => (
          <li key={name} class="card">
            <h2>{name}</h2>
            <p>{about}</p>
            <pre class="command">{command}</pre>
          </li>
        ))}
      </ol>
      <button type="button" class="primary" onClick={addTicket}>
        Add the first ticket
      </button>
    </div>
  );
}
