/** The links that a person has made to give to others. */

/**
 * @typedef {import("./events.js").Port} Port
 * @typedef {import("./lease.js").Link & {port: number, rev: number, wantedUntil: number}} Share
 */

export class Shares {
  #api;
  #venue;
  #signal;
  #all;

  /**
   * @param {import("./api.js").Api} api
   * @param {import("./venue.js").Venue} venue
   * @param {Set<Share>} all outlives a remount, so that they can still be revoked
   * @param {AbortSignal} signal
   */
  constructor(api, venue, all, signal) {
    this.#api = api;
    this.#venue = venue;
    this.#all = all;
    this.#signal = signal;
  }

  /** Those that have not expired, newest first. */
  get live() {
    return [...this.#all].filter((share) => this.#api.msUntil(share.expires_at) > 0).reverse();
  }

  /**
   * @param {Port} served
   * @param {number} ttl in seconds
   */
  async create(served, ttl) {
    const { port, rev } = served;
    const { token } = this.#api;
    const link = await this.#venue.mint(served, this.#signal, ttl);
    this.#all.add({ ...link, port, rev, wantedUntil: Date.now() + ttl * 1000 });
    if (token !== this.#api.token) await this.adopt();
  }

  /** @param {Share} share */
  async revoke(share) {
    const signal = this.#signal;
    await this.#api.call("DELETE", `/links/${share.id}`, { signal }).catch((error) => {
      if (error.status !== 404) throw error;
    });
    this.#all.delete(share);
  }

  /** @param {Port} served */
  download(served) {
    return this.#venue.download(served, this.#signal);
  }

  /** Moves them to the API's token, or they would end with the one that made them. */
  async adopt() {
    for (const share of this.live) {
      const ttl = Math.max(1, Math.floor((share.wantedUntil - Date.now()) / 1000));
      const { id, handover } = share;
      await this.#api.post(`/links/${id}/renew`, { ttl, handover }, this.#signal).then(
        ({ expires_at }) => (share.expires_at = expires_at),
        (error) => error.status === 404 && this.#all.delete(share),
      );
    }
  }
}
