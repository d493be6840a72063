// Where each node lies, by d3-force. It is worked out in short turns, so that the page answers meanwhile.

const TURN_MS = 25;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Sets each node's `x` and `y`. `shape` is the picture's width over its height. */
export async function layOut(nodes, edges, shape) {
  // Clusters that start apart do not end up tangled.
  for (const [at, node] of nodes.entries()) {
    const distance = 60 * Math.sqrt(node.cluster);
    node.x = distance * Math.cos(node.cluster * GOLDEN_ANGLE) + 12 * Math.cos(at * GOLDEN_ANGLE);
    node.y = distance * Math.sin(node.cluster * GOLDEN_ANGLE) + 12 * Math.sin(at * GOLDEN_ANGLE);
  }
  const isWithinCluster = ({ source, target }) => source.cluster === target.cluster;
  const springs = d3.forceLink(edges.map(({ source, target }) => ({ source, target })));
  const usualStrength = springs.strength();
  springs.distance((edge) => (isWithinCluster(edge) ? 30 : 90));
  springs.strength((edge) => usualStrength(edge) * (isWithinCluster(edge) ? 1 : 0.25));
  const simulation = d3
    .forceSimulation(nodes)
    .force("springs", springs)
    .force("charge", d3.forceManyBody().strength(-70))
    .force("room", d3.forceCollide((node) => node.radius + 4))
    .force("x", d3.forceX().strength(0.11 / shape))
    .force("y", d3.forceY().strength(0.11 * shape))
    .alphaDecay(0.035)
    .stop();
  let turnStart = performance.now();
  while (simulation.alpha() > simulation.alphaMin()) {
    simulation.tick();
    if (performance.now() - turnStart > TURN_MS) {
      await new Promise((resume) => setTimeout(resume));
      turnStart = performance.now();
    }
  }
}
