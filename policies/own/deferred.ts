import { createHook, executionAsyncId } from "node:async_hooks";

/** Writing to the console starts none of these. */
const DEFERRING = /^(?:Timeout|Immediate|Microtask|FSREQ\w+|PROCESSWRAP|TCPWRAP|GETADDRINFOREQWRAP)$/;

/** Calls a user's rule, and tells whether it left work for later. What it reports then would come after the verdict. */
export function defersWork(call: () => unknown): boolean {
  const caller = executionAsyncId();
  let hasStartedWork = false;
  const hook = createHook({
    init(_, type, trigger): void {
      // A promise that another one triggers comes from `then` or `await`.
      hasStartedWork ||= DEFERRING.test(type) || (type === "PROMISE" && trigger !== caller);
    },
  }).enable();
  let result: unknown;
  try {
    result = call();
  } finally {
    hook.disable();
  }
  if (result instanceof Promise) result.catch(() => undefined);
  const { then, next } = Object(result) as { then?: unknown; next?: unknown };
  return typeof then === "function" || typeof next === "function" || hasStartedWork;
}
