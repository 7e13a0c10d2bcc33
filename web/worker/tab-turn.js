/**
 * Only one tab at a time may write models or keep them on the GPU. It holds a Web Lock, which the
 * browser takes back if the tab dies. An idle holder gives way when another tab asks.
 */

const NAME = "vocoloco engine";
const ASK_MILLISECONDS = 250;
const ASKS_BEFORE_NOTICE = 4;

export class TabTurn {
  #channel = new BroadcastChannel(NAME);
  /** Settles once the lock is ours. @type {Promise<void> | undefined} */
  #taken;
  /** @type {(() => void) | undefined} */
  #release;
  /** The job that is waiting for the lock or using it. @type {number | undefined} */
  #jobId;
  /** The holder's last progress. */
  #theirs = {};
  #post;
  #beforeRelease;

  /**
   * @param {(reply: unknown) => void} post
   * @param {() => void} beforeRelease frees what the next holder must not find in use
   */
  constructor(post, beforeRelease) {
    this.#post = post;
    this.#beforeRelease = beforeRelease;
    this.#channel.onmessage = ({ data }) => (data === "wanted" ? this.#giveWay() : this.#relay(data));
  }

  /** @param {number} jobId */
  begin(jobId) {
    this.#jobId = jobId;
    // Without Web Locks, each file's own lock still keeps the store whole.
    this.#taken ??= navigator.locks ? this.#take() : Promise.resolve();
    return this.#taken;
  }

  end() {
    this.#jobId = undefined;
  }

  /** Lets waiting tabs show how far this one is. @param {object} progress */
  share(progress) {
    this.#channel.postMessage(progress);
  }

  /** @returns {Promise<void>} */
  #take() {
    let asked = 0;
    this.#theirs = { model: "", done: 0, total: 0 };
    const asking = setInterval(() => {
      if (this.#jobId === undefined) return; // it was cancelled
      this.#channel.postMessage("wanted");
      // An idle holder would have given way by now, and a frozen one shares no progress.
      if (++asked === ASKS_BEFORE_NOTICE) this.#relay(this.#theirs);
    }, ASK_MILLISECONDS);
    return new Promise((taken) => {
      const hold = () => {
        clearInterval(asking);
        taken();
        return new Promise((release) => {
          this.#release = () => release(undefined);
        });
      };
      // Where site data is blocked, locks are too, and there is no store to guard.
      navigator.locks.request(NAME, hold).catch(hold);
    });
  }

  #giveWay() {
    if (!this.#release || this.#jobId !== undefined) return;
    this.#beforeRelease();
    this.#release();
    this.#taken = this.#release = undefined;
  }

  /** @param {object} progress */
  #relay(progress) {
    this.#theirs = progress;
    if (this.#jobId !== undefined && !this.#release)
      this.#post({ id: this.#jobId, progress: { ...progress, stage: "wait" } });
  }
}
