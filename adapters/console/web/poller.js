const intervalMs = 1000;

/** Runs a task a second after its last run has ended, while the tab is visible. Runs never overlap. */
export class Poller {
  isPaused = false;
  #task;
  #timer = 0;
  #isRunning = false;
  #isWantedAgain = false;

  /** @param {() => Promise<void>} task */
  constructor(task) {
    this.#task = task;
    document.addEventListener("visibilitychange", () => this.#tick());
  }

  /** Runs the task at once, or right after the present run, even while paused. */
  async runNow() {
    clearTimeout(this.#timer);
    this.#isWantedAgain = this.#isRunning;
    if (this.#isRunning) return;
    this.#isRunning = true;
    try {
      await this.#task();
    } finally {
      this.#isRunning = false;
      if (this.#isWantedAgain) this.runNow();
      else this.#timer = setTimeout(() => this.#tick(), intervalMs);
    }
  }

  togglePause() {
    this.isPaused = !this.isPaused;
    this.#tick();
  }

  #tick() {
    if (!this.isPaused && !document.hidden) this.runNow();
  }
}
