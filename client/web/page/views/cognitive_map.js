// The cognitive map of one context or two.

import { ask } from "../api.js";
import { note, paragraph } from "../dom.js";
import { countText, percentText, unknownTags } from "../text/phrases.js";
import { briefContent, chosenSides, contextTitle } from "./content.js";
import { chosenRequest, nodesOn, planOf } from "./routes.js";

/**
 * @param {import("./content.js").World} world
 * @returns {Promise<import("./content.js").Content>[]}
 */
export function sphereView(world) {
  return chosenSides().map(async (side) => {
    const request = chosenRequest(side);
    const [sphere, plan] = await Promise.all([
      ask("get_cognitive_map", { context: request.context }),
      request.node && request.goals?.length ? planOf(world, request) : undefined,
    ]);
    const variance = sphere.explained_variance.reduce((sum, share) => sum + share, 0);
    const nodes = countText(sphere.points.length, "node");
    const counts = `${nodes} from ${countText(sphere.episode_count, "episode")}`;
    const details = [
      paragraph(`${counts}. The three axes hold ${percentText(variance)} of the variance.`),
      note(
        "Nodes that share episodes lie close together, and those at one place are fanned out. ",
        "Drag, or use the arrow keys, to turn the sphere.",
      ),
      world.closures.length > 0 && note("Episodes through a closed node are left out."),
      !!request.context?.prefer && note("Preferred tags play no part here."),
      unknownTags(sphere.unknown_tags),
    ];
    const content = briefContent(world, contextTitle(side), details, request);
    return { ...content, sphere, marks: { ...content.marks, route: plan ? nodesOn(plan) : [] } };
  });
}
