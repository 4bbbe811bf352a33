import type { Layout, Rank } from "../../../server/src/sglang";
import { counted } from "../../../server/src/text/prose";
import { type Html, html } from "./html";

const mostNodes = 16;
/** The `.hue-N` classes of the style sheet. */
const hues = 6;

/** A box for each node and a tile for each GPU. Ranks that serve the same requests share a colour. */
export function ranks({ nodes, sizes, dpAttention }: Layout): Html {
  const kinds = [
    ["tp", "TP"],
    ["dp", "DP"],
    ["pp", "PP"],
    ["ep", "EP"],
  ] as const;
  const shown = kinds.filter(([kind]) => kind === "tp" || sizes[kind] > 1);
  const tile = (rank: Rank): Html => {
    const names = shown.map(([kind, name]) => html`<span>${name} ${rank[kind]}</span>`);
    const hue = (sizes.dp > 1 ? rank.dp : rank.pp) % hues;
    return html`<li class="gpu hue-${hue}"><b>GPU ${rank.gpu}</b> ${names}</li>`;
  };
  const boxes = nodes
    .slice(0, mostNodes)
    .map(
      (node, index) => html`<li class="node"><span class="muted">Node ${index}</span><ol>${node.map(tile)}</ol></li>`,
    );
  const group = sizes.dp > 1 ? (dpAttention ? "DP-attention group" : "replica") : sizes.pp > 1 && "pipeline stage";
  return html`
<section aria-labelledby="ranks-title">
  <h2 id="ranks-title">Ranks</h2>
  <ol class="nodes">${boxes}</ol>
  <ul class="legend">
    <li>${counted(nodes.flat().length, "GPU")} on ${counted(nodes.length, "node")}</li>
    ${group && html`<li>Coloured by ${group}</li>`}
    ${nodes.length > mostNodes && html`<li>The first ${mostNodes} nodes are shown</li>`}
  </ul>
</section>`;
}
