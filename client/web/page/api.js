// Calls to the daemon. Replies are kept, so that the page can be drawn again from scratch cheaply.

const PATIENCE_MS = 120000;
const MAX_KEPT = 400;

export class CallError extends Error {
  /** @param {string} message @param {string} code */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name @param {object} request
 * @returns {Promise<Replies[Name]>}
 */
export async function call(name, request = {}, patienceMs = PATIENCE_MS) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patienceMs);
  try {
    // Not a plain relative address, which would inherit a password typed into the page's.
    const reply = await fetch(new URL(`api/${name}`, location.origin + location.pathname), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: giveUp.signal,
    });
    const body = await reply.json();
    if (!reply.ok) throw new CallError(body.message, body.code);
    return body;
  } catch (error) {
    if (error instanceof CallError) throw error;
    throw new CallError(giveUp.signal.aborted ? "no answer in time" : "enad-web is away", "");
  } finally {
    clearTimeout(timer);
  }
}

/** @type {Map<string, Promise<any>>} Least recently used first. */
const kept = new Map();

/**
 * @template T
 * @param {string} key @param {() => Promise<T>} make
 * @returns {Promise<T>}
 */
export function keep(key, make) {
  let result = kept.get(key);
  if (!result) {
    result = make();
    result.catch(() => kept.delete(key));
  }
  kept.delete(key);
  kept.set(key, result);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value);
  return result;
}

/** Drops what is kept under keys with this start. */
export function forget(prefix = "") {
  for (const key of kept.keys()) if (key.startsWith(prefix)) kept.delete(key);
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name @param {object} request
 */
export function ask(name, request = {}) {
  return keep(name + JSON.stringify(request), () => call(name, request));
}

/**
 * For `catch`: what was not found becomes undefined.
 * @param {unknown} error
 */
export function ifAbsent(error) {
  if (error instanceof CallError && error.code === "ERROR_CODE_NOT_FOUND") return undefined;
  throw error;
}

/**
 * @template {"list_edges" | "list_tags" | "list_trips"} Name
 * @param {Name} name @param {object} request
 */
export async function allPages(name, request = {}, patienceMs = PATIENCE_MS) {
  const pages = [await call(name, request, patienceMs)];
  for (let token; (token = pages[pages.length - 1].next_page_token);)
    pages.push(await call(name, { ...request, page_token: token }, patienceMs));
  return pages;
}
