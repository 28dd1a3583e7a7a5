// Formatting of rounds and learning rates.

import { formatNumber } from "../../charts/format.js";

/** @param {number} round */
export const formatRound = (round) => formatNumber(round, 1);

/** Round to four digits, as a rate from a random search has many. @param {number | null} rate */
export const formatRate = (rate) =>
  rate === null ? "unknown" : String(Number(rate.toPrecision(4)));
