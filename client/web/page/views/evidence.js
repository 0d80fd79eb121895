// The episodes behind a choice, a page at a time.

import { ask, ifAbsent } from "../api.js";
import { named, note, section } from "../dom.js";
import { episodeTable } from "../text/episodes.js";
import { pageOf } from "../text/pager.js";
import { countText, numberText } from "../text/phrases.js";

export const EPISODES_A_PAGE = 16;

/**
 * Without those that have been forgotten.
 * @param {string[]} ids
 */
export async function episodesOf(ids) {
  const replies = ids.map((episode_id) => ask("get_episode", { episode_id }).catch(ifAbsent));
  return (await Promise.all(replies)).flatMap((reply) => reply?.episode ?? []);
}

/** @param {Episode} episode @returns {Contributor} */
const asContributor = (episode) => ({ ...episode, episode_id: episode.id });

/** @param {unknown} subject @param {string[]} ids */
export async function decisiveEvidence(subject, ids) {
  const { start, end, buttons } = pageOf("decisive", subject, ids.length, EPISODES_A_PAGE);
  const episodes = await episodesOf(ids.slice(start, end));
  const details =
    ids.length > 0 &&
    section(
      "decisive",
      countText(ids.length, "decisive episode"),
      note("Without them the choice would have been another."),
      episodeTable("decisive", episodes.map(asContributor)),
      buttons,
    );
  return { episodes, details };
}

/**
 * @typedef {object} Supporters
 * @property {number} count How many can be listed.
 * @property {(page: ReturnType<pageOf>) => Promise<({episode_id: string} | Contributor)[]>} read
 * @property {Child} [afterword]
 */

/** @param {unknown} subject @param {Plan} plan @param {Supporters} supporters */
export async function supportingEvidence(subject, plan, { count, read, afterword }) {
  const page = pageOf("supporting", subject, count, EPISODES_A_PAGE);
  const cited = await read(page);
  const episodes = await episodesOf(cited.map((one) => one.episode_id));
  // What the decision knew of an episode comes before what is so today.
  const contributors = episodes.map((episode) => ({
    ...asContributor(episode),
    ...cited.find((one) => one.episode_id === episode.id),
  }));
  const details = plan.map_only
    ? note("No episode took this move. It is known only from the site map.")
    : plan.episode_count > 0 &&
      section(
        "episodes",
        countText(plan.episode_count, "supporting episode"),
        !!plan.subgoal &&
          note("None reached the goal this way. These got to ", named(plan.subgoal), "."),
        episodeTable("supporting", contributors),
        page.buttons,
        afterword ||
          (count < plan.episode_count && note(`The strongest ${numberText(count)} are listed.`)),
      );
  return { episodes, details };
}
