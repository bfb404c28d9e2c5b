// What a ticket asks of a person: an answer, a look at the guard's findings, or a way past a halt.
import { change } from "../data/api";
import { type Finding, isGuarded, type Question, type Sha, type TicketId, type WholeTicket } from "../data/records";
import { capital } from "../text";
import { Field, Form } from "../ui/form";
import { Markdown } from "../ui/markdown";
import { Notice } from "../ui/parts";
import { act } from "../ui/toast";

function Asked({ id, question }: { id: TicketId; question: Question }) {
  const answer = (message?: string) => change("ticket-answer", { id, message });
  const done = `Answered #${id}.`;
  return (
    <section class="card panel question">
      <h2>The agent asks</h2>
      <Markdown text={question.text} />
      <div class="tags">
        {question.choices.map((choice) => (
          <button type="button" key={choice} onClick={() => act(answer(choice), done)}>
            {choice}
          </button>
        ))}
      </div>
      {question.secret ? (
        <Form submit="It is set" run={() => answer().then(() => done)}>
          <p>
            A secret is never stored. Export <code>{question.secret}</code> where Billhook runs.
          </p>
        </Form>
      ) : (
        <Form submit="Answer" run={(field) => answer(field("answer")).then(() => done)}>
          <Field label="Your answer" name="answer" rows={2} required />
        </Form>
      )}
    </section>
  );
}

export function Findings({ findings, approved }: { findings: Finding[]; approved: boolean }) {
  return (
    <Notice tone={approved ? "plain" : "warn"}>
      <strong>{approved ? "The guard’s findings were approved" : "The guard wants your approval"}</strong>
      <ul>
        {findings.map(({ check, file, line, message }) => (
          <li key={`${check} ${file} ${line}`}>
            {file && <code>{line ? `${file}:${line}` : file}</code>} {message}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function Needs({ ticket, sha }: { ticket: WholeTicket; sha?: Sha }) {
  const { id, status, question, guard, reason, last_halt: halt } = ticket;
  if (status === "waiting" && question) return <Asked id={id} question={question} />;
  const guarded = isGuarded(ticket, sha ?? ticket.commit?.sha);
  const explained = guarded && (halt ? halt.code === "guard" : status === "waiting");
  const why = status === "active" || explained ? undefined : (halt?.message ?? reason);
  return (
    <>
      {guard && guard.findings.length > 0 && <Findings findings={guard.findings} approved={!guarded} />}
      {why && (
        <Notice tone={status === "failed" || halt?.kind === "again" ? "bad" : "warn"}>
          <div class="spread">
            <p class="verbatim">
              <strong>{halt ? `${halt.by} stopped` : capital(status)}:</strong> {why}
            </p>
            {halt?.kind === "again" && (
              <button type="button" onClick={() => act(change("handoff", { id }), `#${id} went back to its agent.`)}>
                Let the agent fix it
              </button>
            )}
          </div>
        </Notice>
      )}
    </>
  );
}
