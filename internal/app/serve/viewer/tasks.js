// When requests are made, given up and made again.

import { messageOf } from "./dom.js";

/** How long a request may go on, in milliseconds, once a newer one waits. */
const PATIENCE = 250;

/**
 * Runs one task at a time, and of those that wait only the newest. A quick task may finish
 * first, so that dragging a slider shows pictures on the way; a slow one is cancelled.
 */
export class Newest {
  /** @type {((signal: AbortSignal) => Promise<void>) | undefined} */
  #waiting;
  /** @type {{control: AbortController, since: number} | undefined} */
  #running;
  #closed;

  /** @param {AbortSignal} closed Ends all tasks. */
  constructor(closed) {
    this.#closed = closed;
  }

  /** @param {(signal: AbortSignal) => Promise<void>} task It handles its own failures. */
  run(task) {
    this.#waiting = task;
    const running = this.#running;
    if (running) setTimeout(() => running.control.abort(), running.since + PATIENCE - performance.now());
    else void this.#work();
  }

  get idle() {
    return !this.#running;
  }

  async #work() {
    for (let task; (task = this.#waiting) && !this.#closed.aborted; ) {
      const control = new AbortController();
      this.#waiting = undefined;
      this.#running = { control, since: performance.now() };
      await task(AbortSignal.any([control.signal, this.#closed]));
    }
    this.#running = undefined;
  }
}

/** The first and the longest wait after a failure, in milliseconds. */
const [FIRST_WAIT, LONGEST_WAIT] = [500, 15_000];

/** Spaces out the attempts at something that has failed. */
export class Retry {
  /** Why the last attempt failed, or "". */
  failure = "";

  /** Whether it is too soon for another. */
  waiting = false;

  #wait = FIRST_WAIT;
  #closed;
  #again;

  /**
   * @param {AbortSignal} closed
   * @param {() => void} again Called when the wait is over.
   */
  constructor(closed, again) {
    this.#closed = closed;
    this.#again = again;
  }

  succeeded() {
    [this.failure, this.#wait] = ["", FIRST_WAIT];
  }

  /** @param {unknown} error */
  failed(error) {
    this.failure = messageOf(error);
    if (this.waiting) return;
    this.waiting = true;
    setTimeout(() => {
      this.waiting = false;
      if (!this.#closed.aborted) this.#again();
    }, this.#wait);
    this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
  }
}

/**
 * Holds the answer to the latest question.
 * @template Answer
 */
export class Lookup {
  /** @type {{key: string, answer?: Answer} | undefined} */
  #latest;
  #requests;
  #retry;
  #changed;

  /**
   * @param {AbortSignal} closed
   * @param {() => void} changed Called when it is worth asking again.
   */
  constructor(closed, changed) {
    this.#requests = new Newest(closed);
    this.#retry = new Retry(closed, changed);
    this.#changed = changed;
  }

  /** Whether the answer is on its way. */
  get pending() {
    return this.#latest !== undefined && this.#latest.answer === undefined;
  }

  forget() {
    this.#latest = undefined;
  }

  /**
   * Returns the answer if it has arrived, and otherwise asks for it.
   * @param {string} key Tells questions apart.
   * @param {(signal: AbortSignal) => Promise<Answer>} ask
   */
  get(key, ask) {
    if (this.#latest?.key === key) return this.#latest.answer;
    if (this.#retry.waiting) return undefined;
    /** @type {{key: string, answer?: Answer}} */
    const asked = (this.#latest = { key });
    this.#requests.run(async (signal) => {
      try {
        asked.answer = await ask(signal);
        this.#retry.succeeded();
      } catch (error) {
        if (this.#latest === asked) this.forget();
        if (!signal.aborted) this.#retry.failed(error);
      }
      this.#changed();
    });
    return undefined;
  }
}
