// A form that runs a command. If that fails, it says why and keeps what was typed.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Notice } from "./parts";
import { toast } from "./toast";

/** The text of the field with that name. */
export type Fields = (name: string) => string;

export interface FormProps {
  submit: string;
  /** What the button says meanwhile. */
  busy?: string;
  danger?: boolean;
  /** Resolves to what the reader is told. */
  run: (field: Fields) => Promise<string>;
  close?: () => void;
  children?: ComponentChildren;
}

export function Form({ submit, busy, danger, run, close, children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const [working, setWorking] = useState(false);
  const [error, setError] = useState("");
  useLayoutEffect(() => {
    // A dialog gives the focus to this when it opens.
    if (close)
      form.current?.querySelector("input:not([type=checkbox]), textarea, [type=submit]")?.setAttribute("autofocus", "");
  }, []);

  async function send(event: SubmitEvent) {
    event.preventDefault();
    if (working || !form.current) return;
    const data = new FormData(form.current);
    setWorking(true);
    setError("");
    try {
      toast(await run((name) => `${data.get(name) ?? ""}`.trim()));
      form.current?.reset();
      if (form.current) close?.();
    } catch (failure) {
      const { message } = failure as Error;
      if (form.current) setError(message);
      else toast(message, true);
    }
    setWorking(false);
  }

  return (
    <form class="form" ref={form} onSubmit={send}>
      {children}
      {error && (
        <Notice tone="bad" alert>
          {error}
        </Notice>
      )}
      <div class="buttons">
        {close && (
          <button type="button" onClick={close}>
            {working ? "Hide" : "Cancel"}
          </button>
        )}
        <button type="submit" class={danger ? "danger" : "primary"} aria-disabled={working}>
          {working ? (busy ?? submit) : submit}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  value?: string;
  hint?: string;
  rows?: number;
  required?: boolean;
}

export function Field({ label, name, value, hint, rows, required }: FieldProps) {
  const id = useId();
  const shared = { id, name, required, defaultValue: value, placeholder: hint };
  return (
    <label class="field" htmlFor={id}>
      <span>{label}</span>
      {rows ? <textarea rows={rows} {...shared} /> : <input autocomplete="off" {...shared} />}
    </label>
  );
}
