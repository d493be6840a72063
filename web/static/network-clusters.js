// Clusters by modularity, with the Louvain method (Blondel and others, 2008). The same network gives the same clusters.

/** Each node's cluster, numbered from the largest. An edge is `{source, target, weight}`, by positions of nodes. */
export function findClusters(count, edges) {
  let clusters = Array.from({ length: count }, (_, node) => node);
  for (let size = count; ; ) {
    const joined = renumbered(joinNeighbours(size, edges));
    const remaining = new Set(joined).size;
    if (remaining === size) return renumbered(clusters);
    clusters = clusters.map((cluster) => joined[cluster]);
    edges = edges.map(({ source, target, weight }) => ({ source: joined[source], target: joined[target], weight }));
    size = remaining;
  }
}

/** Moves each node to the neighbouring cluster that gains most by it, until none moves. */
function joinNeighbours(count, edges) {
  const neighbours = Array.from({ length: count }, () => []);
  const strengths = new Array(count).fill(0);
  let total = 0;
  for (const { source, target, weight } of edges) {
    strengths[source] += weight;
    strengths[target] += weight;
    total += 2 * weight;
    if (source === target) continue;
    neighbours[source].push({ other: target, weight });
    neighbours[target].push({ other: source, weight });
  }
  const clusters = strengths.map((_, node) => node);
  const clusterStrengths = [...strengths];
  for (let hasMoved = true; hasMoved; ) {
    hasMoved = false;
    for (let node = 0; node < count; node++) {
      const ties = new Map([[clusters[node], 0]]);
      for (const { other, weight } of neighbours[node]) ties.set(clusters[other], (ties.get(clusters[other]) ?? 0) + weight);
      clusterStrengths[clusters[node]] -= strengths[node];
      // Whole numbers, so that rounding cannot move a node to and fro for ever.
      const gain = (cluster) => ties.get(cluster) * total - clusterStrengths[cluster] * strengths[node];
      let best = clusters[node];
      for (const cluster of ties.keys()) if (gain(cluster) > gain(best)) best = cluster;
      hasMoved ||= best !== clusters[node];
      clusters[node] = best;
      clusterStrengths[best] += strengths[node];
    }
  }
  return clusters;
}

function renumbered(clusters) {
  const sizes = new Map();
  for (const cluster of clusters) sizes.set(cluster, (sizes.get(cluster) ?? 0) + 1);
  const bySize = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));
  const numbers = new Map(bySize.map((cluster, number) => [cluster, number]));
  return clusters.map((cluster) => numbers.get(cluster));
}
