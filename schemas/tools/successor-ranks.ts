import { shipped } from "../../server/src/catalog/catalog";
import { successorOf } from "../../server/src/catalog/successors";

/** Published launches lag behind the releases, so a flag ranks at least as high as the one that it replaces. */
export function withSuccessors(order: readonly string[], prefix = "--"): string[] {
  const { server } = shipped;
  const successorsOf = (name: string): string[] => {
    const successor = name.startsWith(prefix) && successorOf(server, name.replace(prefix, "--"), server.newest);
    const [only, other] = successor ? successor.use : [];
    return only && !other && !only.includes("=") ? [only.replace("--", prefix)] : [];
  };
  return [...new Set(order.flatMap((name) => [name, ...successorsOf(name)]))];
}
